/* Several commands in one round trip, for the files of this folder. They run in their order, on one
 * server, though other clients' commands may come in between. */
#ifndef BERTH_LEDGER_BATCH_H
#define BERTH_LEDGER_BATCH_H

#include "base/text.h"
#include "ledger/redis.h"

struct batch {
    struct ledger *ledger;
    struct text commands;
    size_t count;
    size_t taken;
};

static inline struct batch batch_begin(struct ledger *ledger, struct arena *arena)
{
    return (struct batch){ledger, {.arena = arena}};
}

/* As for redis_command(); at most LEDGER_BATCH_LIMIT times. */
void batch_add(struct batch *batch, const char *format, ...);

/* Fails if any reply is an error. */
int batch_run(struct batch *batch, struct berth_error *err);

/* The replies in turn. They last until the ledger's next batch, or its next failure. */
static inline const redisReply *batch_take(struct batch *batch)
{
    BERTH_ASSERT(batch->taken < batch->count);
    return batch->ledger->batch_replies[batch->taken++];
}

#endif
