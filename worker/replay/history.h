/* The journal and its inputs, read from a broker or straight from Redis. Reading writes nothing. */
#ifndef BERTH_REPLAY_HISTORY_H
#define BERTH_REPLAY_HISTORY_H

#include "bus/rpc_client.h"
#include "ledger/ledger.h"

/* Exactly one of the two is set. */
struct history {
    struct rpc_client *broker;
    struct ledger *ledger;
};

/* entry lasts only as long as the call. A failure ends the walk. */
typedef int entry_visitor(void *context, const pb_entry *entry, struct berth_error *err);

/* Visits, in order and with their views, the entries that the journal has when the walk begins:
 * those of one pool, or all if pool is empty. It holds one page of them at a time. */
int history_walk(const struct history *history, const char *pool, entry_visitor *visit,
                 void *context, struct berth_error *err);

/* Decodes a snapshot or policy, as pb_unpack() does. Fails with BERTH_NOT_FOUND or BERTH_DATA_LOSS
 * if it is missing or altered. */
int history_load_input(const struct history *history, struct arena *arena, const char *digest,
                       const ProtobufCMessageDescriptor *type, void *out, struct berth_error *err);

#endif
