/* What an entry keeps of an answer. A backlog of thousands mostly waits for the same reasons as a
 * moment ago, so of the WAITs only those that changed are news. */
#ifndef BERTH_REPLICA_NEWS_H
#define BERTH_REPLICA_NEWS_H

#include "wire/message.h"

/* The WAITs of one answer, in its order, each as a 128-bit hash of its bytes. The ledger keeps
 * them, so that a worker need not decode the last answer. */
struct waits {
    ProtobufCBinaryData hashes;
};

/* It lives in the arena, and does not point into the answer. */
struct waits waits_of(struct arena *arena, const pb_decision_set *answer);

size_t waits_count(struct waits waits);

/* The answer, whose WAITs are `own`, without those that are in `before`. It shares the rest with
 * the answer. */
pb_decision_set *news_in(struct arena *arena, const pb_decision_set *answer, struct waits own,
                         struct waits before);

/* The other way round: the ADMITs and PREEMPTs of news, and then the WAITs that a later answer has
 * for any other workload. */
pb_decision_set *news_with_waits(struct arena *arena, const pb_decision_set *news,
                                 const pb_decision_set *later);

#endif
