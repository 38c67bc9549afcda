/* Node, and the NodeMetrics that give its load. */
#ifndef BERTH_MANIFEST_KUBERNETES_NODES_H
#define BERTH_MANIFEST_KUBERNETES_NODES_H

#include "manifest/object.h"

void node_read(struct object *object);
void node_metrics_read(struct object *object);

/* Once every pod has its shape. */
void nodes_finish(struct draft *draft);

#endif
