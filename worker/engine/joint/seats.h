/* How many seats a hunt's parties have, as tenants are taken out and put back.
 *
 * The plain way moves the tenants' pods and asks the nodes. Where counting seats tells whether the
 * unit fits, and no shared GPU is involved, the pods leave *on paper*: only a copy of the nodes'
 * future room changes. Between hunts, each row of that copy is either right or known to be stale.
 */
#ifndef BERTH_ENGINE_JOINT_SEATS_H
#define BERTH_ENGINE_JOINT_SEATS_H

#include "engine/joint/hunt.h"
#include "engine/placement/judgements.h"

/* The seats that one party has on the nodes. */
struct seat_count {
    double total;    /* for a plain seating, any number that is enough may stand for more */
    double *on_node; /* NULL on paper */

    /* One of these, by node. Judgements need no copy where the hunt seats no pod. */
    const bool *is_open;
    const struct judgement *judgements;
};

/* Whether the node could take the party's pods, once others have gone. */
static inline bool seats_are_open(const struct seat_count *seats, uint32_t node)
{
    return seats->is_open != NULL ? seats->is_open[node]
                                  : !cause_is_incurable(seats->judgements[node].verdict.cause);
}

/* Sets the open nodes and the totals. */
void seats_count(struct hunt *hunt);

/* Once the quarries are known, and before any is taken. */
void seats_prepare(struct hunt *hunt);

/* Of an open node. */
double seats_on(const struct hunt *hunt, size_t party, uint32_t node);

/* As tenant_seize() and tenant_put_back(). */
void seats_vacate(struct hunt *hunt, struct unit *tenant);
void seats_refill(struct hunt *hunt, struct unit *tenant);

#endif
