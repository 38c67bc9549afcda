/* The jobs that an action gives a turn. */
#ifndef BERTH_ENGINE_TURNS_LINE_H
#define BERTH_ENGINE_TURNS_LINE_H

#include "engine/turns/jobs_order.h"

#define QUEUE_DEPTH_PARAMETER                 \
    {                                         \
        "queueDepth", PARAMETER_INTEGER, "-1" \
    }

/* An order, in the scratch arena, of the ready jobs that have a pod that waits. Those that it
 * leaves out for their queue, their size or the action's depth are told so. */
struct jobs_order *line_up(struct session *session, const struct arguments *arguments,
                           bool only_preemptible);

#endif
