/* A validated snapshot in the form that the engine works on.
 *
 * Resources, flavors and queues are sorted by name, and cells by flavor and resource, so that
 * walking them gives the same result whatever their order in the snapshot. Workloads are left in
 * the snapshot's order: sort them, with workload_compare_identity() to settle ties, before their
 * order can matter. A model lives in its arena and points into its snapshot. */
#ifndef BERTH_MODEL_MODEL_H
#define BERTH_MODEL_MODEL_H

#include "base/names.h"
#include "model/requests.h"
#include "model/usage.h"
#include "wire/message.h"

#define NONE UINT32_MAX

enum {
    MODEL_DEPTH_LIMIT = 64,         /* cohorts above a queue */
    MODEL_POD_SET_LIMIT = 1000,     /* in one workload */
    MODEL_GPU_SHARE_LIMIT = 1024,   /* GPUs of which one pod asks a part */
    MODEL_PLACEMENT_LIMIT = 100000, /* pods that one placement counts without naming them */
    MODEL_QUOTA_LIMIT = 8000000,    /* nodes times cells, summed over the trees */
};

struct cell {
    uint32_t flavor;
    uint32_t resource;
};

/* One node's account of one cell; model/quota.h has the arithmetic. Only `used` ever changes. */
struct quota {
    /* Of a queue: what its workloads hold. Of a cohort: what its children hold beyond what they
     * keep back. Wider than an amount, so that taking off what was added always restores it. */
    __int128 used;
    int64_t nominal;  /* what the node itself brings */
    int64_t total;    /* with what its children share */
    int64_t kept;     /* the part of total that it does not lend */
    int64_t ceiling;  /* total plus the borrowing limit; AMOUNT_MAX without one */
    int64_t capacity; /* the most that it could use if nothing else ran */
};

struct resource_group {
    size_t resource_count;
    size_t flavor_count;
    uint32_t *resources; /* ascending */
    uint32_t *flavors;   /* in the order in which they are tried */
    uint32_t *cells;     /* a row of resource_count for each of flavors */
};

struct queue_list {
    VECTOR_OF(struct queue *);
};

/* A node of a quota tree: a queue that holds workloads, or a cohort. */
struct queue {
    const pb_queue *spec;
    const char *name;
    struct tree *tree;
    struct queue *parent;
    struct queue_list children;
    uint32_t index;  /* in model.queues */
    uint32_t slot;   /* in tree.nodes */
    uint32_t depth;  /* 0 at the root */
    uint32_t height; /* levels of cohorts and active queues below it */
    bool active;     /* a queue that can admit, and whose workloads can be victims */
    double weight;
    struct quota *quotas; /* by cell */
    size_t group_count;
    struct resource_group *groups;
};

struct tree {
    struct queue_list nodes; /* the root first, and parents before their children */
    VECTOR(struct cell) cells;
    uint32_t *cells_by_resource; /* all cells, those of one resource side by side */
    bool is_shared;              /* with other pools; see model/sharing.h */
};

struct shape {
    const pb_pod_shape *spec;
    struct requests requests; /* of one pod */
};

enum workload_state {
    WORKLOAD_PENDING,
    WORKLOAD_RUNNING,
    WORKLOAD_GROUP,   /* its pods each have a state of their own */
    WORKLOAD_GRANTED, /* pending in the snapshot, and admitted by an earlier decision */
};

struct workload_list {
    VECTOR_OF(struct workload *);
};

struct workload {
    const pb_workload *spec;
    const char *key; /* namespace/name */
    const pb_namespace *namespace;
    struct queue *queue; /* NULL if it leads to none */
    uint32_t index;      /* in model.workloads */
    enum workload_state state;
    int32_t priority;
    int64_t queued_ms;

    /* While it runs. */
    struct usage usage;
    int64_t started_ms;
    bool evicted; /* told to stop; it holds its quota until it has */

    /* In the common form; see model/common_form.h. */
    bool is_fragment;    /* a further part of another */
    bool is_firm;        /* no other queue may evict it */
    bool is_written_off; /* it is leaving, and plans count on that, whoever told it to */
    struct workload_list dependents; /* running parts that go if it does */

    /* Of a group, once model/cluster.h has been built. */
    struct job *job;       /* NULL if it takes no part */
    uint32_t pending_pods; /* in the snapshot */

    struct holds *holds; /* NULL if the ledger says nothing about it; see model/holds.h */
};

struct model {
    struct arena *arena;
    const pb_snapshot *snapshot;
    int64_t now_ms;

    struct names resources;
    uint32_t pods_resource; /* the resource that counts pods */
    struct names flavor_names;
    VECTOR(const pb_flavor *) flavors;
    struct queue_list queues;
    VECTOR(struct tree) trees; /* by the name of the root */
    struct shape *shapes;      /* as in the snapshot */
    VECTOR(struct workload) workloads;
    struct names workload_keys; /* numbered like workloads */

    struct sharing *sharing;           /* NULL if no quota is shared */
    VECTOR(pb_charge *) stray_charges; /* of held admissions, in cells that no tree has */

    /* From the snapshot's indexes. */
    uint32_t *resource_at;
    uint32_t *flavor_at;
    struct queue **queue_at;
};

/* Checks all that a model relies on, except that workloads' names are distinct. */
int snapshot_validate(struct arena *arena, const pb_snapshot *snapshot, struct berth_error *err);

/* Validates the snapshot, and charges its running workloads to their queues. */
int model_build(struct arena *arena, const pb_snapshot *snapshot, const struct request_rules *rules,
                int64_t now_ms, struct model **out, struct berth_error *err);

/* The same for one that has been validated. */
int model_build_valid(struct arena *arena, const pb_snapshot *snapshot,
                      const struct request_rules *rules, int64_t now_ms, struct model **out,
                      struct berth_error *err);

/* These yield NULL or NONE for what does not exist. */
struct workload *model_find_workload(const struct model *model, const char *key);
struct queue *model_find_queue(const struct model *model, const char *name); /* one for pod sets */
uint32_t tree_find_cell(const struct tree *tree, struct cell cell);
uint32_t model_find_cell(const struct model *model, const struct tree *tree, const char *flavor,
                         const char *resource);

/* Leaves out the cells that the tree does not have. */
struct usage model_usage_of(const struct model *model, const struct tree *tree,
                            pb_usage *const *amounts, size_t count);

/* Of one name there may be a node of each sort. */
enum queue_sort {
    QUEUE_FOR_POD_SETS,
    QUEUE_COHORT,
    QUEUE_WITH_ALLOTMENT,
    QUEUE_WITH_TERMS,
};

static inline enum queue_sort queue_sort_of(const pb_queue *spec)
{
    if (spec->allotment != NULL)
        return QUEUE_WITH_ALLOTMENT;
    if (spec->terms != NULL)
        return QUEUE_WITH_TERMS;
    return spec->cohort ? QUEUE_COHORT : QUEUE_FOR_POD_SETS;
}

static inline bool queue_is_for_groups(const pb_queue *spec)
{
    return spec->allotment != NULL || spec->terms != NULL;
}

/* namespace/name */
char *snapshot_key(struct arena *arena, const pb_snapshot *snapshot, uint32_t namespace,
                   const char *name);

void workloads_sort_by_key(struct workload_list *workloads);

/* A total order: by UID, then by namespace and name. */
int workload_compare_identity(const struct workload *a, const struct workload *b);

/* Whether one of the node's resource groups has the cell. */
bool queue_lists_cell(const struct queue *node, uint32_t cell);

/* The lowest node that is, or is above, both. They are in one tree. */
const struct queue *queue_meeting_point(const struct queue *a, const struct queue *b);

/* The child of ancestor that is, or is above, node. */
const struct queue *queue_branch_below(const struct queue *ancestor, const struct queue *node);

/* Of two leaves, in any trees: the highest queue that is, or is above, the first and not the other.
 */
const struct queue *queue_facing(const struct queue *leaf, const struct queue *other);

static inline int64_t workload_created_ms(const struct model *model, const pb_workload *spec)
{
    return spec->created_ms != 0 ? spec->created_ms : model->now_ms;
}

static inline const char *cell_flavor_name(const struct model *model, struct cell cell)
{
    return model->flavors.items[cell.flavor]->name;
}

static inline const char *cell_resource_name(const struct model *model, struct cell cell)
{
    return names_text(&model->resources, cell.resource);
}

#endif
