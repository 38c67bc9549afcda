#ifndef BERTH_ENGINE_PLACEMENT_PORTS_H
#define BERTH_ENGINE_PLACEMENT_PORTS_H

#include "model/cluster.h"

bool host_ports_are_free(const struct pod_kind *kind, const struct node *node);

#endif
