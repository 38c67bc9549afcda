/* The parts of an explanation, for the files of this folder alone. Each looks at the model as it is
 * now, leaves it so, and adds to the explanation. */
#ifndef BERTH_ENGINE_EXPLAIN_PARTS_H
#define BERTH_ENGINE_EXPLAIN_PARTS_H

#include "engine/explain.h"
#include "engine/plan.h"

int find_subject(const struct model *model, const char *name, struct workload **out,
                 struct berth_error *err);

/* Returns the cells that are short, in the session's scratch arena. */
struct usage explain_flavors(struct session *session, const struct plan *plan,
                             pb_explanation *explanation);

void explain_holders(struct session *session, const struct queue *queue, const struct usage *cells,
                     pb_explanation *explanation);

/* The plan's mode is MODE_PREEMPT. */
void explain_fates(struct session *session, const struct plan *plan, pb_explanation *explanation);

#endif
