/* The ways in which a unit's pod sets could be given flavors. */
#ifndef BERTH_ENGINE_JOINT_OPTIONS_H
#define BERTH_ENGINE_JOINT_OPTIONS_H

#include "engine/joint/joint.h"

enum {
    OPTION_LIMIT = 32
};

struct options {
    VECTOR_OF(struct assignment);
};

/* In the order of the queue's flavors, in the scratch arena. With `must_be_free`, only those for
 * which there is quota now; otherwise all for which there could be. */
struct options options_of(struct joint *joint, const struct unit *unit, uint32_t shrink,
                          bool must_be_free);

/* A quick guess at the one that borrows least, for ordering units. */
struct assignment option_nearest(struct joint *joint, const struct unit *unit);

#endif
