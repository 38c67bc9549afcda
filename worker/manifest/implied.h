/* What a snapshot has though no manifest defines it, and that is not marked `missing`: a namespace
 * that objects are in, Volcano's built-in queues, and a PodGroup that pods name. */
#ifndef BERTH_MANIFEST_IMPLIED_H
#define BERTH_MANIFEST_IMPLIED_H

#include <stdbool.h>

/* Each is numbered like the snapshot's table. */
struct implied {
    const bool *queues;
    const bool *namespaces;
    const bool *workloads;
};

#endif
