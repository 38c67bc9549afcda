/* What an entry keeps of an answer. A backlog of thousands mostly waits for the same reasons as a
 * moment ago, so of the WAITs only those that changed are news. */
#ifndef BERTH_REPLICA_NEWS_H
#define BERTH_REPLICA_NEWS_H

#include "base/names.h"
#include "wire/message.h"

/* The WAITs of one answer, each as a 128-bit hash of its bytes. */
struct waits {
    struct names hashes;
};

/* It lives in the arena, and does not point into the answer. */
struct waits waits_of(struct arena *arena, const pb_decision_set *answer);

bool waits_contain(const struct waits *waits, struct arena *scratch, const pb_decision *decision);

/* The answer without the WAITs that are in `before`. It shares the rest with the answer. */
pb_decision_set *news_in(struct arena *arena, const pb_decision_set *answer,
                         const struct waits *before);

/* The other way round: the ADMITs and PREEMPTs of news, and then the WAITs that a later answer has
 * for any other workload. */
pb_decision_set *news_with_waits(struct arena *arena, const pb_decision_set *news,
                                 const pb_decision_set *later);

#endif
