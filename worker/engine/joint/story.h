/* Notes for the explanation of one origin. Each call does nothing for any other. */
#ifndef BERTH_ENGINE_JOINT_STORY_H
#define BERTH_ENGINE_JOINT_STORY_H

#include "engine/joint/seating.h"

struct story {
    const struct unit *unit; /* the origin's first pending part; may be NULL */
    pb_explanation *explanation;

    /* Of its latest turn. */
    VECTOR(pb_step *) steps;
    enum fate *fates; /* by workload; FATE_OTHER_CELLS if it was not looked at */
};

static inline bool story_is_about(const struct joint *joint, const struct unit *unit)
{
    return joint->story != NULL && joint->story->unit == unit;
}

void story_begin_turn(struct joint *joint, const struct unit *unit);

/* After an attempt to start, or any that has worked. */
void story_tell_attempt(struct seating *seating);

static inline void story_note_fate(struct joint *joint, const struct unit *claimant,
                                   const struct unit *tenant, enum fate fate)
{
    if (story_is_about(joint, claimant))
        joint->story->fates[tenant->workload->index] = fate;
}

#endif
