#include "ledger/pools.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "ledger/batch.h"
#include "ledger/blob.h"
#include "ledger/records.h"
#include "ledger/replication.h"
#include "ledger/shares.h"
#include "ledger/survey.h"

enum {
    POOL_NAME_LIMIT = 253,
    REPORT_QUEUE_LIMIT = 100000,
    IDEMPOTENCY_MS = 10 * 60 * 1000,
};

int pool_name_check(const char *name, struct berth_error *err)
{
    const size_t length = strlen(name);

    if (length == 0 || length > POOL_NAME_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "a pool's name has 1 to %d bytes, not %zu",
                         POOL_NAME_LIMIT, length);

    struct arena arena = {0};
    const bool printable = text_printable(&arena, name) == name;
    arena_free(&arena);
    if (!printable)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a pool's name is UTF-8, without control characters");
    return BERTH_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct pool_names pool_names_of(struct arena *arena, const redisReply *names)
{
    struct pool_names list = {0};

    for (size_t i = 0; i < names->elements; i++)
        VECTOR_PUSH(arena, &list, reply_text(arena, names->element[i]));
    if (list.count > 0)
        qsort(list.items, list.count, sizeof *list.items, compare_names);
    return list;
}

int ledger_list_pools(struct ledger *ledger, struct arena *arena, struct pool_names *out,
                      struct berth_error *err)
{
    const redisReply *names;

    TRY(redis_command(ledger, &names, err, "HKEYS " KEY_POOLS));
    *out = pool_names_of(arena, names);
    return BERTH_OK;
}

/* Before a pool's first commit there is no blob, which reads as an empty message. */
static int read_blob(struct arena *arena, const ProtobufCMessageDescriptor *type,
                     const redisReply *blob, void *out, struct berth_error *err)
{
    const int status = blob->type == REDIS_REPLY_NIL
                           ? pb_unpack(arena, type, "", 0, out, err)
                           : blob_unpack(arena, type, reply_bytes(blob), out, err);

    if (status != BERTH_OK)
        error_prefix(err, "the pool's stored %s", type->short_name);
    return status;
}

static void ask_for_pool(struct batch *batch, const char *pool, unsigned parts)
{
    batch_add(batch,
              "HMGET " KEY_POOL " generation snapshot policy taken_at_ms now_ms shadow "
              "skew_ms received_ms problem_generation problem decided_generation sequence "
              "valid_until_ms open_holds answer_digest %s %s %s",
              pool, parts & POOL_HOLDS ? "holds" : "-", parts & POOL_ANSWER ? "answer" : "-",
              parts & POOL_WAITS ? "waits" : "-");
    if (parts & POOL_REPORTS)
        batch_add(batch, "LRANGE " KEY_REPORTS " 0 -1", pool);
}

static int take_reports(const redisReply *queue, struct arena *arena, struct reports *out,
                        struct berth_error *err)
{
    for (size_t i = 0; i < queue->elements; i++) {
        const redisReply *item = queue->element[i];
        pb_report *report;

        TRY(pb_unpack(arena, PB_DESCRIPTOR(report), item->str, item->len, &report, err));
        VECTOR_PUSH(arena, out, report);
    }
    return BERTH_OK;
}

static int take_pool(struct batch *batch, struct arena *arena, unsigned parts,
                     struct pool_state *out, struct berth_error *err)
{
    /* In the order of the command. */
    redisReply *const *field = batch_take(batch)->element;
    *out = (struct pool_state){0};
    out->newest.generation = (uint64_t)reply_number(*field++);
    out->newest.snapshot_digest = reply_text(arena, *field++);
    out->newest.policy_digest = reply_text(arena, *field++);
    out->newest.taken_at_ms = reply_number(*field++);
    out->newest.now_ms = reply_number(*field++);
    out->newest.shadow = reply_number(*field++) != 0;
    out->newest.skew_ms = reply_number(*field++);
    out->newest.received_ms = reply_number(*field++);
    const uint64_t problem_generation = (uint64_t)reply_number(*field++);
    out->problem = reply_text(arena, *field++);
    out->decided_generation = (uint64_t)reply_number(*field++);
    out->sequence = (uint64_t)reply_number(*field++);
    out->valid_until_ms = reply_number(*field++);
    out->open_holds = (uint32_t)reply_number(*field++);
    out->answer_digest = reply_text(arena, *field++);
    out->waits = (ProtobufCBinaryData){field[2]->len, (uint8_t *)reply_text(arena, field[2])};

    if (problem_generation != out->newest.generation ||
        problem_generation == out->decided_generation)
        out->problem = "";
    if (parts & POOL_HOLDS)
        TRY(read_blob(arena, PB_DESCRIPTOR(hold_table), field[0], &out->holds, err));
    if (parts & POOL_ANSWER)
        TRY(read_blob(arena, PB_DESCRIPTOR(decision_set), field[1], &out->answer, err));
    if (parts & POOL_REPORTS)
        TRY(take_reports(batch_take(batch), arena, &out->reports, err));
    return BERTH_OK;
}

int ledger_read_pool(struct ledger *ledger, struct arena *arena, const char *pool, unsigned parts,
                     struct pool_state *out, struct berth_error *err)
{
    struct batch batch = batch_begin(ledger, arena);

    ask_for_pool(&batch, pool, parts);
    TRY(batch_run(&batch, err));
    return take_pool(&batch, arena, parts, out, err);
}

int ledger_survey_pool(struct ledger *ledger, struct arena *arena, const char *pool, unsigned parts,
                       struct survey *survey, struct pool_state *out, struct berth_error *err)
{
    struct batch batch = batch_begin(ledger, arena);

    survey_ask(&batch);
    ask_for_pool(&batch, pool, parts);
    TRY(batch_run(&batch, err));
    *survey = survey_take(&batch, arena);
    return take_pool(&batch, arena, parts, out, err);
}

static const char *digest_of_text(struct arena *arena, char *text)
{
    return arena_strdup(arena,
                        digest_of((ProtobufCBinaryData){strlen(text), (uint8_t *)text}).text);
}

/* Tells a repeat of a request from another with the same idempotency key. */
static const char *fingerprint_of(struct arena *arena, const struct publish_order *order)
{
    const struct publication *sent = &order->publication;

    return digest_of_text(arena, arena_printf(arena, "%" PRIu64 " %s %s %" PRId64 " %" PRId64 " %d",
                                              sent->generation, sent->snapshot_digest,
                                              order->policy_inherited ? "" : sent->policy_digest,
                                              sent->taken_at_ms, sent->now_ms, sent->shadow));
}

int ledger_publish(struct ledger *ledger, struct arena *arena, const struct publish_order *order,
                   pb_publish_snapshot_response *receipt, struct berth_error *err)
{
    const struct publication *publication = &order->publication;
    char *call_name = arena_printf(arena, "%s\n%s", order->pool, order->idempotency_key);
    struct script_call call = {.script = SCRIPT_PUBLISH, .arena = arena};

    script_key(&call, arena_printf(arena, KEY_POOL, order->pool));
    script_key(&call, KEY_POOLS);
    script_key(&call, KEY_SEQUENCE);
    script_key(&call, arena_printf(arena, KEY_CALL, digest_of_text(arena, call_name)));
    script_key(&call, arena_printf(arena, KEY_UNDECIDED, order->pool));
    script_text(&call, order->pool);
    script_number(&call, (int64_t)publication->generation);
    script_text(&call, publication->snapshot_digest);
    script_text(&call, publication->policy_digest);
    script_number(&call, order->policy_inherited);
    script_number(&call, publication->taken_at_ms);
    script_number(&call, publication->now_ms);
    script_number(&call, publication->shadow);
    script_number(&call, publication->skew_ms);
    script_text(&call, order->idempotency_key[0] != '\0' ? fingerprint_of(arena, order) : "");
    script_number(&call, IDEMPOTENCY_MS);
    script_text(&call, order->snapshot_layout);
    script_text(&call, order->policy_layout);

    const redisReply *reply;
    TRY(script_run(ledger, &call, &reply, err));
    receipt->generation = (uint64_t)reply_number(reply->element[0]);
    receipt->cursor = pb_cursor_in(arena, reply_text(arena, reply->element[3]),
                                   (uint64_t)reply_number(reply->element[1]));
    receipt->policy_digest = reply_text(arena, reply->element[2]);
    receipt->snapshot_digest = pb_string(publication->snapshot_digest);
    return BERTH_OK;
}

int ledger_forget_pool(struct ledger *ledger, struct arena *arena, const char *pool,
                       pb_forget_pool_response *response, struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_FORGET, .arena = arena};
    pb_entry *entry = PB_NEW(arena, entry);

    entry->format_version = LEDGER_FORMAT;
    entry->pool = pb_string(pool);
    entry->pool_forgotten = true;

    script_key(&call, arena_printf(arena, KEY_POOL, pool));
    script_key(&call, arena_printf(arena, KEY_REPORTS, pool));
    script_key(&call, KEY_POOLS);
    script_key(&call, KEY_LEASES);
    TRY(script_entry(&call, entry, NULL, err));
    script_text(&call, pool);

    const redisReply *charges;
    TRY(script_run(ledger, &call, &charges, err));
    return charges_from_text(arena, reply_bytes(charges), &response->released,
                             &response->n_released, err);
}

int ledger_note_problem(struct ledger *ledger, const char *pool, uint64_t generation,
                        const char *problem, struct berth_error *err)
{
    return redis_command(ledger, NULL, err,
                         "HSET " KEY_POOL " problem_generation %" PRIu64 " problem %s", pool,
                         generation, problem);
}

int ledger_add_report(struct ledger *ledger, struct arena *arena, const char *pool,
                      const pb_report *report, struct berth_error *err)
{
    const ProtobufCBinaryData bytes = pb_pack(arena, &report->base);
    const redisReply *length;

    TRY(redis_command(ledger, &length, err, "LLEN " KEY_REPORTS, pool));
    if (reply_number(length) >= REPORT_QUEUE_LIMIT)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED,
                         "%d reports are waiting for the pool's next snapshot", REPORT_QUEUE_LIMIT);
    TRY(redis_command(ledger, NULL, err, "RPUSH " KEY_REPORTS " %b", pool, bytes.data, bytes.len));
    return ledger_await_replicas(ledger, err);
}
