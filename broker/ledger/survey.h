/* What concerns all pools, as of one moment. */
#ifndef BERTH_LEDGER_SURVEY_H
#define BERTH_LEDGER_SURVEY_H

#include "ledger/pools.h"

struct survey {
    char *incarnation;
    int64_t now_ms;
    uint64_t journal_end;

    uint64_t quota_version; /* 0 if nothing has ever been declared */
    int64_t last_change;    /* see scripts/lib/changes.lua */
    bool is_due_again;      /* the pool is to be decided once more, on the snapshot that it has */

    /* Since Redis may have lost grants. */
    int64_t closed_ms; /* 0 if that has not happened while quota was declared */
    int64_t longest_validity_ms;
    struct pool_names awaited; /* sorted */
};

/* pool may be empty. If Redis has restarted or failed over, this begins the new incarnation. */
int ledger_survey(struct ledger *ledger, struct arena *arena, const char *pool, struct survey *out,
                  struct berth_error *err);

/* A snapshot that is taken after this shows whatever came of the grants that Redis may have lost;
 * 0 if there are none. validity_ms is the caller's, in case the ledger has lost that too. */
int64_t survey_lost_grants_end_ms(const struct survey *survey, int64_t validity_ms,
                                  int64_t skew_ms);

#endif
