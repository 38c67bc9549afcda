/* A pool's state: its newest snapshot, its newest commit, and what executors have reported. */
#ifndef BERTH_LEDGER_POOLS_H
#define BERTH_LEDGER_POOLS_H

#include <stdbool.h>

#include "base/vector.h"
#include "ledger/ledger.h"
#include "wire/service.h"

struct survey;

struct pool_names {
    VECTOR_OF(const char *);
};

struct reports {
    VECTOR_OF(pb_report *);
};

/* What travels beside a snapshot. */
struct publication {
    uint64_t generation;
    const char *snapshot_digest;
    const char *policy_digest;
    int64_t taken_at_ms;
    int64_t now_ms;
    bool shadow;
    int64_t skew_ms;     /* how far the producer's clock may be from Redis's */
    int64_t received_ms; /* set by the ledger */
};

/* All is 0 or empty for a pool that does not exist. */
struct pool_state {
    struct publication newest;
    const char *problem; /* why that one could not be decided */

    /* Of the last commit. */
    uint64_t decided_generation;
    uint64_t sequence;
    int64_t valid_until_ms;
    uint32_t open_holds;
    pb_hold_table *holds;    /* NULL without POOL_HOLDS */
    pb_decision_set *answer; /* NULL without POOL_ANSWER */
    const char *answer_digest;
    ProtobufCBinaryData waits; /* empty without POOL_WAITS; see replica/news.h */

    struct reports reports; /* empty without POOL_REPORTS */
};

/* The large parts of a pool_state, as bits. */
enum pool_part {
    POOL_SUMMARY = 0,
    POOL_HOLDS = 1,
    POOL_ANSWER = 2,
    POOL_REPORTS = 4,
    POOL_WAITS = 8,
};

struct publish_order {
    const char *pool;
    struct publication publication; /* a generation of 0 asks for the next */
    bool policy_inherited;          /* fail with BERTH_ABORTED if it is no longer the pool's */
    const char *idempotency_key;    /* may be empty */

    /* Of the staged inputs; the policy's is empty if that is stored already. */
    const char *snapshot_layout;
    const char *policy_layout;
};

int pool_name_check(const char *name, struct berth_error *err);

/* From an array that Redis has sent; sorted. */
struct pool_names pool_names_of(struct arena *arena, const struct redisReply *names);

/* Sorted. */
int ledger_list_pools(struct ledger *ledger, struct arena *arena, struct pool_names *out,
                      struct berth_error *err);

/* All but the reports is of one moment. */
int ledger_read_pool(struct ledger *ledger, struct arena *arena, const char *pool, unsigned parts,
                     struct pool_state *out, struct berth_error *err);

/* ledger_survey() and then ledger_read_pool(), on one server and in one round trip. */
int ledger_survey_pool(struct ledger *ledger, struct arena *arena, const char *pool, unsigned parts,
                       struct survey *survey, struct pool_state *out, struct berth_error *err);

/* Makes a snapshot, whose inputs are staged, the pool's newest; or refuses, as PublishSnapshot
 * does. BERTH_ABORTED: stage them again. */
int ledger_publish(struct ledger *ledger, struct arena *arena, const struct publish_order *order,
                   pb_publish_snapshot_response *receipt, struct berth_error *err);

int ledger_forget_pool(struct ledger *ledger, struct arena *arena, const char *pool,
                       pb_forget_pool_response *response, struct berth_error *err);

int ledger_note_problem(struct ledger *ledger, const char *pool, uint64_t generation,
                        const char *problem, struct berth_error *err);

/* Reports wait in a queue, until a commit takes them into the pool's holds. */
int ledger_add_report(struct ledger *ledger, struct arena *arena, const char *pool,
                      const pb_report *report, struct berth_error *err);

#endif
