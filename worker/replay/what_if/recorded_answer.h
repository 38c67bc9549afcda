/* The whole answer that an entry stands for. The entry has only the WAITs that changed. */
#ifndef BERTH_WHAT_IF_RECORDED_ANSWER_H
#define BERTH_WHAT_IF_RECORDED_ANSWER_H

#include <stdbool.h>

#include "wire/service.h"

bool entry_has_answer(struct arena *arena, const pb_entry *entry, const pb_decision_set *answer);

/* For an entry that does not replay: its own decisions, and a WAIT for each other workload that
 * is pending in the guess. It is the guess's if that waits too and its reasons are trusted, and
 * otherwise has no reason. */
pb_decision_set *entry_answer_completed(struct arena *arena, const pb_entry *entry,
                                        const pb_decision_set *guess, bool trusts_reasons);

#endif
