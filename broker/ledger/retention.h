/* Keeping the journal within bounds. scripts/lib/checkpoint.lua says what is kept all the same. */
#ifndef BERTH_LEDGER_RETENTION_H
#define BERTH_LEDGER_RETENTION_H

#include "ledger/survey.h"

/* 0 is no bound. */
struct retention {
    int64_t age_ms;
    int64_t bytes;
};

/* Trims a few entries, if the history is past a bound. It is one short script: call it until
 * *trimmed is 0. */
int ledger_trim(struct ledger *ledger, struct arena *arena, struct retention bounds,
                size_t *trimmed, struct berth_error *err);

/* Fills all but the bounds. */
int ledger_describe_history(struct ledger *ledger, const struct survey *survey,
                            pb_history_status *status, struct berth_error *err);

#endif
