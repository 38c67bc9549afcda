/* Nodes, the pods on them, and the jobs that pods belong to: the part of the model that profiles
 * which place pods add. Nodes, pods and jobs are all sorted by name.
 *
 * A vector has a double for each of the model's resources. Amounts are whole numbers, and so exact
 * below 2^53; the parts of a cluster that queues deserve are not. Only pod_move() changes the
 * accounts of nodes, jobs and queues, and it keeps them all in step. */
#ifndef BERTH_MODEL_CLUSTER_H
#define BERTH_MODEL_CLUSTER_H

#include "model/cost.h"
#include "model/model.h"

enum {
    CLUSTER_RESOURCE_LIMIT = 512
};

enum pod_state {
    POD_PENDING,
    POD_PLACED,   /* on a node, from before or from this cycle */
    POD_RESERVED, /* promised room that others are still leaving */
    POD_LEAVING,  /* told to stop before this cycle */
    POD_EVICTED,  /* told to stop in this cycle */
    POD_SUCCEEDED,
    POD_FAILED,
    POD_UNBORN, /* a successor that is not needed */
};

/* From worst to best. */
enum room {
    ROOM_NONE,
    ROOM_FUTURE, /* once those that are leaving have left */
    ROOM_IDLE,
};

struct pod_list {
    VECTOR_OF(struct pod *);
};

struct gpu_list {
    VECTOR_OF(struct gpu *);
};

struct node {
    const pb_node *spec;
    const char *name;
    uint32_t index;
    bool is_cordoned; /* as in spec, which the hottest loops should not have to fetch */
    double *allocatable;
    double *used;    /* by pods that are placed, leaving or evicted */
    double *freeing; /* by those that are leaving or evicted */
    double *reserved;

    /* What Kubernetes' tests and scores see: all that are placed, reserved or leaving. */
    double *present;
    double assumed_cpu; /* see PodShape */
    double assumed_memory;

    struct pod_list pods; /* evicted ones too; in no order */

    /* See model/gpus.h. */
    uint32_t gpu_resource; /* NONE if it has no GPU */
    double gpu_count;
    int64_t gpu_size;
    int64_t gpu_units_per_mib;   /* 1 as KAI counts; 1000 if shares are exact */
    struct gpu_list shared_gpus; /* by index, and then those opened since */
};

/* All that a node's own tests and scores may know of a pod. Pods share these, and so do results. */
struct pod_kind {
    uint32_t index;
    const pb_pod_shape *shape;
    uint32_t shape_index;      /* in the snapshot; beyond those for a shape that is made later */
    const struct queue *queue; /* NULL unless some queue has a say on nodes */
    bool revocable;

    double *request;           /* with 1 of `pods` */
    VECTOR(uint32_t) asked;    /* cpu, memory, and the other resources of which it requests any */
    bool best_effort;          /* it requests nothing but `pods` */
    const pb_gpu_share *share; /* or NULL */
    struct cost cost;          /* a share that is given in MiB counts nothing here */
};

struct pod {
    const pb_pod *spec;
    const char *key; /* namespace/name */
    uint32_t index;  /* NONE for a stand-in for one that only the ledger knows */
    const struct pod_kind *kind;
    struct job *job; /* NULL if it only takes up room */
    struct role *role;
    int64_t ordinal; /* the number that its name ends in, as in job-worker-3; or -1 */

    uint32_t stands_for; /* if it is the pattern of pods that do not exist yet, how many; else 0 */

    enum pod_state state;
    struct node *node;
    struct gpu **gpus;     /* if its kind has a share, and while it is on a node */
    struct pod *successor; /* if it is evicted to be moved: itself, at its new place. Or NULL */
    bool was_pending;      /* in the snapshot */
    bool bound;            /* in this cycle, for good */

    /* From the ledger. */
    bool held;                   /* its node comes from an earlier answer */
    struct node *promised_node;  /* where an earlier preemption has made room for it */
    const pb_placement *promise; /* the placement that says so */
    bool resumed;                /* it has that room again, and is not bound yet */
    bool eviction_failed;
    VECTOR(const struct node *) failed_nodes;
};

struct tally {
    uint32_t placed; /* succeeded pods too */
    uint32_t reserved;
    uint32_t pending;
    uint32_t pending_best_effort;
    uint32_t pending_gated;
    uint32_t succeeded;
    uint32_t leaving; /* evicted ones too */
};

struct role {
    const char *name;
    uint32_t min_pods;
    struct tally tally;
    bool found_no_node; /* for one of its pods, in this cycle */
};

struct job {
    struct workload *workload;
    const pb_group *spec;
    struct queue *queue; /* NULL in a dialect without queues */
    uint32_t index;
    struct pod_list pods;
    struct pod_list unbound; /* given a node since it was last bound; some may have lost it again */
    struct tally tally;
    VECTOR(struct role *) roles; /* by name */
    bool roles_count;            /* their minima add up to no more than the job's */
    bool enqueued;
    double *allocated;     /* to its placed and reserved pods */
    double *min_resources; /* NULL if it has none */
};

struct job_list {
    VECTOR_OF(struct job *);
};

struct queue_account {
    struct job_list jobs;
    double *allocated;       /* to its own jobs */
    double *allocated_below; /* to those, and to the jobs of all queues below it */
    uint64_t changes;        /* to any of those */

    /* Of a queue with terms: what allocated_below costs, and the part that may not be evicted. */
    struct cost cost;
    struct cost firm_cost;
};

struct cluster {
    struct model *model;
    struct arena *arena;
    size_t width; /* of a vector */
    uint32_t cpu;
    uint32_t memory;
    VECTOR(uint32_t) gpu_resources;
    bool *counted;     /* by resource; the rest are 0 in every vector */
    double *tolerance; /* below which Volcano takes an amount for nothing */
    double *total;     /* of all nodes */
    double *allocated; /* to all jobs */

    VECTOR(struct node) nodes; /* without those that are missing */
    struct node **node_at;     /* from the snapshot's indexes; NULL for one that is missing */
    struct names node_names;   /* numbered like nodes */
    struct pod_list pods;
    struct pod *pod_at; /* from the snapshot's indexes */
    VECTOR(struct pod_kind *) kinds;
    struct job_list jobs;           /* those that take part */
    struct queue_account *accounts; /* by queue */

    bool has_exact_gpu_shares;    /* see cluster_rules */
    struct names gpu_keys;        /* by node and id */
    struct gpu_list gpus_with_id; /* numbered like gpu_keys */

    /* For caches. */
    uint64_t changes;             /* how often a pod has moved */
    uint64_t node_clock;          /* ticks whenever a node changes */
    uint64_t *node_changes;       /* by node: the time of its last change; never 0 */
    struct recency_link *recency; /* see model/node_recency.h */
};

struct cluster_rules {
    const char *dialect;                  /* whose groups become jobs */
    bool needs_queue;                     /* a group without one takes no part */
    enum queue_sort queue_sort;           /* of the queues that it knows */
    bool (*counts)(const char *resource); /* NULL: all resources count */
    bool has_open_queues;                 /* no job has to be let in first */
    bool only_groups_share; /* a pod that stands alone or is of a pod set has no share of a GPU */
    bool has_exact_gpu_shares; /* in thousandths of a GPU, and not rounded as KAI does */
};

/* view may be NULL. */
int cluster_build(struct model *model, const struct cluster_rules *rules,
                  const pb_ledger_view *view, struct cluster **out, struct berth_error *err);

/* These yield NULL for what does not exist. */
struct node *cluster_find_node(const struct cluster *cluster, const char *name);
struct pod *cluster_find_pod(const struct cluster *cluster, const char *key);

/* For good. What may have to be taken back goes through model/undo.h. node may be NULL. */
void pod_move(struct cluster *cluster, struct pod *pod, enum pod_state state, struct node *node);

/* A kind with the same requests, and another shape's rules for nodes. */
const struct pod_kind *cluster_vary_kind(struct cluster *cluster, const struct pod_kind *kind,
                                         const pb_pod_shape *shape);

/* Keeps room on the node for no pod in particular; or with the sign -1 gives it up. */
void node_reserve(struct cluster *cluster, struct node *node, int sign, const double *amounts);

/* Made when it is first asked for. It is on no node until it is moved to one. */
struct pod *pod_successor(struct cluster *cluster, struct pod *pod);

/* What it costs its queue while it is placed, or has room reserved. */
struct cost pod_cost(const struct pod *pod);

/* Adds to the accounts of the queue and all above it. Beside pod_move(), only a caller that takes
 * it off again may use this. */
void queue_add_cost(struct cluster *cluster, const struct queue *queue, int sign, struct cost cost,
                    bool is_firm);

static inline struct queue_account *account_of(const struct cluster *cluster,
                                               const struct queue *queue)
{
    return &cluster->accounts[queue->index];
}

static inline bool pod_is_present(const struct pod *pod)
{
    return pod->node != NULL &&
           (pod->state == POD_PLACED || pod->state == POD_RESERVED || pod->state == POD_LEAVING);
}

/* Where rules between pods see it: NULL if nowhere. */
static inline const struct node *pod_whereabouts(const struct pod *pod)
{
    if (pod_is_present(pod))
        return pod->node;
    return pod->successor != NULL ? pod->successor->node : NULL;
}

static inline double node_idle(const struct node *node, uint32_t resource)
{
    return node->allocatable[resource] - node->used[resource];
}

/* What will be idle once those that are leaving have left, and those with a promise have come. */
static inline double node_future(const struct node *node, uint32_t resource)
{
    return node_idle(node, resource) + node->freeing[resource] - node->reserved[resource];
}

/* What a pod that needs that much room can have of a resource. It may be negative. */
static inline double node_room(const struct node *node, uint32_t resource, enum room least)
{
    const double future = node_future(node, resource);
    const double idle = node_idle(node, resource);

    return least == ROOM_IDLE && idle < future ? idle : future;
}

#endif
