/* GPUs that pods share. A node counts whole GPUs like any other resource, and each shared one takes
 * one of those: as used while a pod is on it, as freeing once all are leaving, and as reserved if
 * it has nothing but promises. Parts of a GPU are in the units of its node's `gpu_size`. */
#ifndef BERTH_MODEL_GPUS_H
#define BERTH_MODEL_GPUS_H

#include "model/cluster.h"

struct gpu {
    const char *id;  /* NULL if it was opened in this cycle, until gpus_number() */
    uint32_t index;  /* NONE until gpus_number() */
    uint32_t serial; /* in the order of opening */
    bool is_private; /* its pod came with no id, so that no later snapshot could show it shared */
    const char *promised_as; /* if it was opened to keep a promise, its id in that; else NULL */
    int64_t placed;
    int64_t leaving;
    int64_t reserved;
};

bool resource_is_gpu(const char *name);

static inline double kind_whole_gpus(const struct pod_kind *kind)
{
    return kind->share == NULL ? kind->cost.of[COST_GPU] / WHOLE_GPU : 0;
}

/* What a pod of the kind, which has a share, takes of each of its GPUs there. At least 1. */
int64_t gpu_part(const struct pod_kind *kind, const struct node *node);

/* Rounded up. */
int64_t gpu_fraction_thousandths(double fraction);

/* A part in thousandths of a GPU, rounded up to hundredths as KAI does. */
double gpu_thousandths(const struct node *node, int64_t part);

/* Once those that are leaving have left. One that all are leaving counts as a whole GPU instead. */
static inline bool gpu_has_room(const struct gpu *gpu, const struct node *node, int64_t part)
{
    const int64_t kept = gpu->placed + gpu->reserved;

    return !gpu->is_private && kept > 0 && kept + part <= node->gpu_size;
}

static inline bool gpu_has_idle_room(const struct gpu *gpu, const struct node *node, int64_t part)
{
    const int64_t taken = gpu->placed + gpu->leaving;

    return gpu_has_room(gpu, node, part) && taken > 0 && taken + part <= node->gpu_size;
}

/* The pod has a share, and is on a node. */
static inline bool pod_is_on_gpu(const struct pod *pod, const struct gpu *gpu)
{
    for (uint32_t i = 0; i < pod->kind->share->gpu_count; i++) {
        if (pod->gpus[i] == gpu)
            return true;
    }
    return false;
}

/* Whether the snapshot shows it on all the GPUs that the placement has ids for. */
bool pod_spec_is_on_gpus_of(const pb_pod *pod, const pb_placement *placement);

/* Whole GPUs that will be free, and those of them that are idle already. Either may be negative. */
double node_future_gpus(const struct node *node);
double node_idle_gpus(const struct node *node);

/* How many of the node's GPUs, whole or shared, could each take the kind's part. */
double gpus_with_room(const struct node *node, const struct pod_kind *kind, enum room least);

/* The one test of room, for every kind of pod. */
static inline enum room node_room_for(const struct node *node, const struct pod_kind *kind)
{
    enum room room = ROOM_IDLE;

    VECTOR_EACH (resource, &kind->asked) {
        if (kind->request[*resource] > node_future(node, *resource))
            return ROOM_NONE;
        if (kind->request[*resource] > node_idle(node, *resource))
            room = ROOM_FUTURE;
    }
    while (kind->share != NULL && room != ROOM_NONE &&
           gpus_with_room(node, kind, room) < kind->share->gpu_count)
        room--;
    return room;
}

/* Sets the GPUs of a pod that has a share and is on no node, for its next move to this node. There
 * is a choice for each: a shared GPU, or NULL to open one. */
void gpus_assign(struct cluster *cluster, struct pod *pod, struct node *node,
                 struct gpu *const *choices);

/* The same by ids, of which there may be too few. */
void gpus_assign_by_id(struct cluster *cluster, struct pod *pod, struct node *node,
                       char *const *ids, size_t count);

/* Gives an index and an id to each shared GPU that is in use and lacks them. An id that is a valid
 * index in decimal is that index. */
void gpus_number(struct cluster *cluster);

#endif
