/* What concerns all pools. */
#ifndef BERTH_LEDGER_SURVEY_H
#define BERTH_LEDGER_SURVEY_H

#include "ledger/pools.h"

struct batch;

struct survey {
    /* It may be over, if no script has run on this server yet. Then nothing has been committed. */
    char *incarnation;
    int64_t now_ms;
    uint64_t journal_end;
    uint64_t trimmed_through; /* at most that */
    uint64_t history_bytes;

    uint64_t quota_version;         /* 0 if nothing has ever been declared */
    const char *declaration_digest; /* empty if nothing is */
    int64_t last_change;            /* see scripts/lib/changes.lua */

    /* Since Redis may have lost grants. */
    int64_t closed_ms;  /* 0 if that has not happened while quota was declared */
    int64_t overlap_ms; /* for how much longer the old primary may have taken commits */
    int64_t longest_validity_ms;
    struct pool_names awaited; /* sorted */
};

/* It writes nothing. */
int ledger_survey(struct ledger *ledger, struct arena *arena, struct survey *out,
                  struct berth_error *err);

/* The same, as part of a batch. */
void survey_ask(struct batch *batch);
struct survey survey_take(struct batch *batch, struct arena *arena);

/* Begins the new incarnation if Redis has restarted or failed over, as workers and commits do
 * anyway. is_due_again, unless it is NULL, tells whether shared quota has changed in a way that
 * calls for deciding the pool once more, on the snapshot that it has. */
int ledger_refresh(struct ledger *ledger, struct arena *arena, const char *pool, bool *is_due_again,
                   struct berth_error *err);

/* A snapshot that is taken after this shows whatever came of the grants that Redis may have lost;
 * 0 if there are none. validity_ms is the caller's, in case the ledger has lost that too. */
int64_t survey_lost_grants_end_ms(const struct survey *survey, int64_t validity_ms,
                                  int64_t skew_ms);

#endif
