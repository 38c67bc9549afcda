/* Room that is kept for a gang which has waited too long.
 *
 * A reservation takes what is free of all that the gang needs, and no more. Each cycle makes it
 * anew, so it grows as work ends. It has no place in the planned state, as it would make its queue
 * look like a borrower: it is laid only for the turns of those that it binds. */
#ifndef BERTH_ENGINE_JOINT_RESERVATIONS_H
#define BERTH_ENGINE_JOINT_RESERVATIONS_H

#include "engine/joint/joint.h"

struct node_claim {
    struct node *node;
    double *amounts;
    struct gpu_list closed_gpus; /* shared ones that take no more pods, so that they drain */
};

struct reservation {
    struct unit *gang;
    const struct assignment *option;
    struct usage quota;
    VECTOR(struct node_claim) nodes;
    int64_t start_ms; /* by when declared run times make room for it; 0 if they do not */
    bool is_laid;
};

/* Does nothing, and returns false, if the gang could not start even on an empty cluster. */
bool reservation_make(struct joint *joint, struct unit *gang);

/* Lays those that bind the unit, if it starts with that usage, and lifts the others. With no unit
 * it lifts all. */
void reservations_bind(struct joint *joint, const struct unit *unit, const struct usage *usage);

/* NULL if none is. */
const struct reservation *reservations_first_laid(const struct joint *joint);

/* Whether the planned state has the quota, beside the reservations that are laid. */
bool reservations_leave_quota(struct joint *joint, const struct queue *queue,
                              const struct usage *usage);

/* As quota_available(), likewise. */
int64_t reservations_leave(struct joint *joint, const struct queue *queue, uint32_t cell);

/* Whether it would fit if berth's tenants were all gone. */
bool unit_can_ever_fit(struct joint *joint, struct unit *unit);

#endif
