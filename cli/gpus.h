/* GPUs as people read them. */
#ifndef BERTH_CLI_GPUS_H
#define BERTH_CLI_GPUS_H

#include "wire/explain.h"

/* Two short tables, however many nodes there are: one with a row for nodes that are used alike, and
 * one of the shared GPUs. Nothing if there is no node. */
void gpus_print(struct arena *arena, const char *heading, pb_node_gpus *const *nodes, size_t count);

/* "n1", or for a pod that shares GPUs "n1, with 0.5 of GPU 3". */
const char *placement_words(struct arena *arena, const pb_placement *placement);

#endif
