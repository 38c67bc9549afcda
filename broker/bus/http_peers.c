#include "bus/http_peers.h"

#include <sys/socket.h>

#include "base/clock.h"
#include "bus/sizes.h"

/* Each peer may hold this much whatever the others do, so that small calls always get through. */
#define ALLOWANCE (MIB / 4)
#define SHARED_BYTES (4 * CALL_LIMIT)

/* How long a peer may keep the server waiting before it counts as stalled. */
enum {
    CONNECTION_PATIENCE_MS = 1000,
    MEMORY_PATIENCE_MS = 10000,
};

void http_peers_init(struct http_peers *peers)
{
    *peers = (struct http_peers){0};
    pthread_mutex_init(&peers->lock, NULL);
}

void http_peers_destroy(struct http_peers *peers)
{
    pthread_mutex_destroy(&peers->lock);
}

static bool is_stalled(const struct http_peer *peer, int64_t since_ms)
{
    return !peer->is_dropped && peer->awaited_since_ms != 0 && peer->awaited_since_ms <= since_ms;
}

/* The connection's own thread notices, and ends it. */
static void drop(struct http_peers *peers, struct http_peer *peer)
{
    shutdown(peer->socket, SHUT_RDWR);
    peer->is_dropped = true;
    peers->count--;
}

static bool drop_longest_stalled(struct http_peers *peers, int64_t since_ms)
{
    struct http_peer *longest = NULL;

    for (struct http_peer *peer = LIST_FIRST(&peers->all); peer; peer = LIST_NEXT(peer, link)) {
        if (is_stalled(peer, since_ms)) {
            longest = peer;
            since_ms = peer->awaited_since_ms;
        }
    }
    if (longest != NULL)
        drop(peers, longest);
    return longest != NULL;
}

bool http_peer_join(struct http_peers *peers, struct http_peer *peer, int socket)
{
    const int64_t now_ms = clock_steady_ms();

    pthread_mutex_lock(&peers->lock);
    /* Were the spare connections to fill up too, nothing more would be accepted. */
    if (peers->count >= HTTP_CONNECTION_LIMIT + HTTP_SPARE_CONNECTIONS / 2)
        drop_longest_stalled(peers, now_ms);

    bool has_room = peers->count < HTTP_CONNECTION_LIMIT;
    while (!has_room && drop_longest_stalled(peers, now_ms - CONNECTION_PATIENCE_MS))
        has_room = peers->count < HTTP_CONNECTION_LIMIT;

    *peer = (struct http_peer){.socket = socket, .awaited_since_ms = now_ms};
    LIST_INSERT_HEAD(&peers->all, peer, link);
    peers->count++;
    pthread_mutex_unlock(&peers->lock);
    return has_room;
}

void http_peer_leave(struct http_peers *peers, struct http_peer *peer)
{
    http_peer_hold(peers, peer, 0, NULL);
    pthread_mutex_lock(&peers->lock);
    LIST_REMOVE(peer, link);
    peers->count -= !peer->is_dropped;
    pthread_mutex_unlock(&peers->lock);
}

void http_peer_await(struct http_peers *peers, struct http_peer *peer, bool is_awaited)
{
    pthread_mutex_lock(&peers->lock);
    peer->awaited_since_ms = is_awaited ? clock_steady_ms() : 0;
    pthread_mutex_unlock(&peers->lock);
}

static size_t past_allowance(size_t bytes)
{
    return bytes > ALLOWANCE ? bytes - ALLOWANCE : 0;
}

static void drop_stalled_holders(struct http_peers *peers, const struct http_peer *asker)
{
    const int64_t since_ms = clock_steady_ms() - MEMORY_PATIENCE_MS;

    for (struct http_peer *peer = LIST_FIRST(&peers->all); peer; peer = LIST_NEXT(peer, link)) {
        if (peer != asker && peer->bytes > ALLOWANCE && is_stalled(peer, since_ms))
            drop(peers, peer);
    }
}

int http_peer_hold(struct http_peers *peers, struct http_peer *peer, size_t bytes,
                   struct berth_error *err)
{
    pthread_mutex_lock(&peers->lock);
    const size_t others = peers->bytes - past_allowance(peer->bytes);
    /* An answer that is larger than all there is to share can still be sent alone. */
    const bool fits = bytes <= ALLOWANCE || bytes <= peer->bytes || others == 0 ||
                      others + past_allowance(bytes) <= SHARED_BYTES;
    if (fits) {
        peers->bytes = others + past_allowance(bytes);
        peer->bytes = bytes;
    } else {
        drop_stalled_holders(peers, peer);
    }
    pthread_mutex_unlock(&peers->lock);

    if (!fits)
        return error_set(err, BERTH_UNAVAILABLE,
                         "the server is already holding %zu MiB of other requests and answers",
                         others / MIB);
    return BERTH_OK;
}
