/* One pod's view of all nodes, for fit.c and misfit.c. */
#ifndef BERTH_ENGINE_PLACEMENT_VIEW_H
#define BERTH_ENGINE_PLACEMENT_VIEW_H

#include "engine/placement/fit.h"
#include "engine/placement/judgements.h"

struct view {
    const struct pod *pod;
    const struct judgement *judgements; /* by node; up to date */
    const struct verdict *neighbours;   /* by node, or NULL */
    bool *failed;                       /* by node, or NULL: it has failed a pod of this role */
};

bool view_has_failed_start(const struct view *view, const struct node *node);

/* Why no node has `least` room and passes the filters. It lives in the session's arena. */
pb_node_misfit *misfit_of(struct session *session, const struct view *view, enum room least);

#endif
