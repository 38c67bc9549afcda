/* Objections as sentences, in the arena. */
#ifndef BERTH_ENGINE_PLACEMENT_WORDING_H
#define BERTH_ENGINE_PLACEMENT_WORDING_H

#include "engine/placement/cycle.h"

char *objection_text(struct arena *arena, const struct objection *objection);

/* NULL if it has no numbers. */
pb_shortfall *objection_shortfall(struct arena *arena, const struct objection *objection);

/* For a job that has too few pods to reach its minimum. */
char *too_few_text(struct arena *arena, const struct job *job);

#endif
