/* The declared cohorts and queues, and the counters that hold all pools to their limits. */
#ifndef BERTH_LEDGER_DECLARATION_H
#define BERTH_LEDGER_DECLARATION_H

#include "ledger/survey.h"

/* The one that the survey names; NULL if nothing is declared. Fails with BERTH_ABORTED if it has
 * been replaced since, and is no longer stored. */
int ledger_load_declaration(struct ledger *ledger, struct arena *arena, const struct survey *survey,
                            pb_snapshot **out, struct berth_error *err);

/* Replaces the declaration, and counts all pools' charges against it, in one step. NULL withdraws
 * it. */
int ledger_declare(struct ledger *ledger, struct arena *arena, const pb_snapshot *declaration,
                   bool *changed, struct berth_error *err);

/* Works the limits and counters out again; *corrected is how many counters that changes. */
int ledger_repair_counters(struct ledger *ledger, struct arena *arena, uint32_t *corrected,
                           struct berth_error *err);

#endif
