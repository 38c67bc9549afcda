/* An entry as the fields of an item in a stream, for the files of this folder. */
#ifndef BERTH_LEDGER_RECORDS_H
#define BERTH_LEDGER_RECORDS_H

#include "ledger/redis.h"
#include "wire/service.h"

/* Adds the four arguments with which a script that makes an entry begins; empty ones if entry is
 * NULL. The script itself sets the sequence, the times and the incarnation. view may be NULL. */
int script_entry(struct script_call *call, const pb_entry *entry, const pb_ledger_view *view,
                 struct berth_error *err);

/* item is one of XRANGE's. A field that is not there reads as nil. */
const redisReply *record_field(const redisReply *item, const char *name);
uint64_t record_sequence(const redisReply *item);

size_t record_size(const redisReply *item);

/* Reads it as the request asks, and sealed if `seals`. Fails with BERTH_DATA_LOSS if it is damaged.
 * *out is NULL if its bytes do not have the name of the request's workload, which is much quicker
 * to tell than to decode it. */
int record_read(struct arena *arena, const redisReply *item,
                const pb_read_decisions_request *request, bool seals, pb_entry **out,
                struct berth_error *err);

#endif
