/* A listener's connections, and the memory that their bodies take.
 *
 * Both are limited, and a client that stalls must not keep others from them. So when either runs
 * short, the server hangs up on those that it has been waiting for. */
#ifndef BERTH_BUS_HTTP_PEERS_H
#define BERTH_BUS_HTTP_PEERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

#include "base/error.h"

enum {
    HTTP_CONNECTION_LIMIT = 512,
    HTTP_SPARE_CONNECTIONS = 64, /* accepted past the limit, to be told of it */
};

/* The lock of its listener's peers guards it. */
struct http_peer {
    LIST_ENTRY(http_peer) link;
    int socket;
    int64_t awaited_since_ms; /* by the steady clock; 0 while it is the peer that waits */
    size_t bytes;
    bool is_dropped;
};

struct http_peers {
    pthread_mutex_t lock;
    LIST_HEAD(, http_peer) all;
    size_t count; /* without those that were dropped */
    size_t bytes; /* without each peer's allowance */
};

void http_peers_init(struct http_peers *peers);
void http_peers_destroy(struct http_peers *peers);

/* Returns false if it is past the limit. Either way it must leave before its socket is closed. */
bool http_peer_join(struct http_peers *peers, struct http_peer *peer, int socket);
void http_peer_leave(struct http_peers *peers, struct http_peer *peer);

/* Says whose turn it is from now on: the peer's, to send or to read; or the server's. */
void http_peer_await(struct http_peers *peers, struct http_peer *peer, bool is_awaited);

/* Sets how many bytes of a request or an answer are held for the peer. Fewer never fails. */
int http_peer_hold(struct http_peers *peers, struct http_peer *peer, size_t bytes,
                   struct berth_error *err);

#endif
