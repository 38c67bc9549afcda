/* Programs that send what a bridge would, from memory, with nothing but a bus's client library.
 * They make the same topics, keys and headers, and ask for the same acknowledgements. */
#ifndef BERTH_BENCH_BARE_H
#define BERTH_BENCH_BARE_H

#include <stdbool.h>
#include <stddef.h>

#define ENTRY_TYPE "berth.v1.Entry"
#define CONTENT_TYPE "application/protobuf"

struct message {
    char topic[160];
    char id[40];
    const char *pool;
    const char *body;
    size_t size;
};

/* Ends the program unless it holds. */
void require(bool holds, const char *what);

/* Each bus has these three. Only bare_send() is timed; it returns when all are acknowledged. */
void bare_connect(const char *host, int port);
void bare_address(struct message *message, const char *name);
void bare_send(const struct message *messages, size_t count);

#endif
