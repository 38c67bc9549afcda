/* One round in one quota tree, which is one of Kueue's cycles.
 *
 * Plans are all made on the state at the start of the round, and then played one at a time. A plan
 * that is played books its quota and claims its victims until the round ends, and so may spoil
 * those after it. Preemptors that the ledger holds room for count as played before all others. */
#ifndef BERTH_ENGINE_ROUND_H
#define BERTH_ENGINE_ROUND_H

#include "engine/admission/plan.h"

enum play {
    PLAY_REFUSED, /* the plan does not work */
    PLAY_SKIPPED, /* it did, until others were played */
    PLAY_PREEMPTS,
    PLAY_ADMITTED,
};

struct booking {
    const char *workload; /* its key; empty if only its pool is known */
    const char *pool;     /* NULL if it is this one */
    struct queue *queue;
    const struct usage *usage;
    bool is_admission; /* it takes the room now, and not once victims have gone */
};

struct round {
    struct session *session;
    const struct tree *tree;

    VECTOR(struct plan *) plans; /* in plan order; at most one for each queue */
    size_t played_count;
    const struct plan *last_played;

    VECTOR(struct booking) bookings;
    struct workload_list claimed;
    size_t start; /* the undo log's mark */
};

/* Makes no booking yet. The round's lists are in the session's scratch arena. */
struct round round_begin(struct session *session, const struct tree *tree);

/* Books the room that the ledger keeps for preemptors whose victims are still there, here and in
 * other pools, and for claims. except, which may be NULL, gets no booking; nor do the claims that
 * rank behind its own. */
void round_book_promises(struct round *round, const struct workload *except);

enum play round_play(struct round *round, const struct plan *plan);

/* Drops all bookings and claims. */
void round_end(struct round *round);

#endif
