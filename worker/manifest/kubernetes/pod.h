/* From a PodSpec, wherever an object keeps one, to a shape. That takes two steps, since the
 * LimitRanges and the RuntimeClass that complete a pod may come later in the input. */
#ifndef BERTH_MANIFEST_KUBERNETES_POD_H
#define BERTH_MANIFEST_KUBERNETES_POD_H

#include "manifest/kubernetes/resources.h"

enum role {
    ROLE_CONTAINER,
    ROLE_SIDECAR,
    ROLE_INIT,
};

struct container {
    const char *name;
    enum role role;
    struct resource_list requests;
    struct resource_list limits;
    uint64_t ports; /* a fingerprint */
};

/* A PodSpec as it is written. Equal ones are kept once. */
struct pod_template {
    size_t container_count;
    struct container *containers; /* the init containers are last, in their order */
    struct container *own;        /* the resources of the pod as a whole, or NULL */
    struct resource_list overhead;
    const char *runtime_class;
    pb_pod_shape *placement; /* the shape, but for its requests */
    bool is_for_nodes;       /* it is not a pod set's */
};

struct pod_source {
    const struct value *spec;     /* may be NULL: that pod asks for nothing */
    const struct value *added[2]; /* the `resources` of containers that an operator will add */
    const struct value *status;   /* a Pod's, or NULL */

    /* It is a Pod by the time that Kueue sees it. The API server has then made limits stand for
     * absent requests, before any LimitRange could fill those in. */
    bool is_pod;

    const pb_label_set *labels;

    /* The shape of one of Kueue's pod sets has a fingerprint. It lacks its images and what scores
     * assume, which would set apart workloads that are alike in all else. */
    bool is_pod_set;
    const pb_gpu_share *gpu_share; /* a pod set's, or NULL */
};

/* Returns the number of its entry in draft->templates. */
uint32_t pod_read(struct object *object, const struct pod_source *source);

struct pod {
    uint32_t shape;
    const char *problem; /* why it cannot start, or NULL; it lives as long as the draft's index */
};

/* Once all objects have been read. */
struct pod pod_complete(struct draft *draft, uint32_t template, const char *namespace);

/* What a ResourceQuota would count for that pod. The lists live in the draft's scratch. */
struct pod_totals {
    struct resource_list requests;
    struct resource_list limits;
};
struct pod_totals pod_totals(struct draft *draft, uint32_t template, const char *namespace);

/* Of two longest run times, where 0 is no bound. */

static inline int64_t shorter_run_ms(int64_t a, int64_t b)
{
    return a == 0 || (b != 0 && b < a) ? b : a;
}

static inline int64_t longer_run_ms(int64_t a, int64_t b)
{
    return a == 0 || (b != 0 && b < a) ? a : b;
}

#endif
