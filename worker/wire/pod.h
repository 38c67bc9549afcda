/* Facts about a snapshot's pods on which readers, the model and replicas must agree. */
#ifndef BERTH_WIRE_POD_H
#define BERTH_WIRE_POD_H

#include <stdbool.h>

#include "wire/message.h"

static inline bool pod_has_finished(const pb_pod *pod)
{
    return pod->phase == PB_ENUM(POD_PHASE, SUCCEEDED) || pod->phase == PB_ENUM(POD_PHASE, FAILED);
}

#endif
