/* Finding nodes for all of a unit's pods, in the flavors of one option. */
#ifndef BERTH_ENGINE_JOINT_SEATING_H
#define BERTH_ENGINE_JOINT_SEATING_H

#include "engine/joint/joint.h"

/* A pod set, as it is to be seated. */
struct party {
    size_t set;
    uint32_t count;
    const struct pod_kind *kind; /* of its first pod */
};

/* It lives in the scratch arena. A unit's pods serve one seating at a time. */
struct seating {
    struct joint *joint;
    struct unit *unit;
    const struct assignment *option;
    VECTOR(struct party) parties; /* the largest pods first; none if it needs no node */
    size_t pod_count;
    bool is_uniform;   /* all its pods are of one kind */
    bool is_entangled; /* which pods are near matters to them, not only how much room they take */

    struct pod_list pods; /* in the order of the parties; listed when they are first seated */
    struct node **nodes;  /* for each of them, where it last fitted; else NULL */
    const pb_placement **promises; /* for each, if those nodes are an earlier answer's; or NULL */
};

struct seating seating_of(struct joint *joint, struct unit *unit, const struct assignment *option);

/* Whether counting seats tells if it fits. */
static inline bool seating_is_plain(const struct seating *seating)
{
    return seating->is_uniform && !seating->is_entangled;
}

/* Whether, beyond that, it shares no GPU. More room can then only help, and the room that is left
 * once no more of its pods fit does not depend on the order in which they were seated. */
static inline bool seating_only_needs_room(const struct seating *seating)
{
    return seating_is_plain(seating) &&
           (seating->parties.count == 0 || seating->parties.items[0].kind->share == NULL);
}

/* How many pods of the kind the node has room for. */
double node_seats(const struct node *node, const struct pod_kind *kind, enum room least);

/* By node, in the scratch arena: whether it could take the party's pods, once others have gone. */
bool *seating_open_nodes(const struct seating *seating, const struct party *party);

/* The seats that the party has on all open nodes. If they are enough, it may count no further. */
double seating_seats(const struct seating *seating, const struct party *party, enum room least);

/* A quick test that never says no wrongly. */
bool seating_may_fit(const struct seating *seating, enum room least);

void seating_list_pods(struct seating *seating);

/* Puts one pod there, in the undo log: as placed for ROOM_IDLE, and else as reserved. */
void seating_put(const struct seating *seating, struct pod *pod, struct node *node,
                 enum room least);

/* Seats all pods likewise, on `nodes` if they fit there; or none. It then has the nodes. */
bool seating_try(struct seating *seating, enum room least);

/* Only on `nodes`. */
bool seating_repeat(struct seating *seating, enum room least);

/* Whether they would fit. It leaves the cluster as it was. */
bool seating_fits(struct seating *seating, enum room least);

/* Lets the pods that are told to stop count as gone, in the undo log, where it is more than their
 * room that is in the way. */
void seating_look_ahead(const struct seating *seating);

/* Why the first pod that fits nowhere does not, and how many did. NULL if all fit. */
pb_node_misfit *seating_misfit(struct seating *seating, size_t *seated);

#endif
