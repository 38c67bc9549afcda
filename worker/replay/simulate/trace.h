/* What a simulation plays: jobs, queues and nodes, in no system's terms. Each profile's snapshots
 * are written from it. What came from manifests keeps its objects beside it, for their own system.
 *
 * A trace is made by trace_create(), the trace_add_ functions in their order here, and
 * trace_finish(). It lives in its arena, and points into the manifests' snapshot. */
#ifndef BERTH_SIMULATE_TRACE_H
#define BERTH_SIMULATE_TRACE_H

#include "base/names.h"
#include "replay/simulate/cells.h"
#include "replay/simulate/timetable.h"

#define GPU_RESOURCE "nvidia.com/gpu"
#define DEFAULT_QUEUE "default"

enum {
    NO_QUEUE = -1,
    THOUSANDTHS = 1000,
    TRACE_JOB_POD_LIMIT = 100000,
    TRACE_POD_LIMIT = 10000000,
};

/* The resources on which every system has quota. */
enum axis {
    AXIS_CPU,    /* thousandths of a core */
    AXIS_MEMORY, /* bytes */
    AXIS_GPU,    /* thousandths of a GPU */
    AXIS_COUNT,
};

struct demand {
    int64_t of[AXIS_COUNT];
};

/* Queues are flat: they all share one cluster. */
struct trace_queue {
    const char *name;
    double weight;
    struct demand quota; /* UNSTATED: no bound. Once finished, it is stated on the main axis */
    struct demand limit; /* UNSTATED: none */
    uint32_t own;        /* among the manifests' queues, or their forest's nodes */
    bool has_jobs;
};

struct trace_shape {
    pb_pod_shape *spec;
    pb_pod_shape *whole; /* for systems that share no GPU: a part of one takes all of it */
    struct demand demand;
};

struct trace_role {
    const char *name;
    uint32_t shape;
    uint32_t count;
    uint32_t labels; /* among the manifests' label sets, or NO_NAME */
};

struct trace_job {
    const char *key; /* namespace/name */
    const char *name;
    uint32_t namespace;
    int32_t queue;
    int32_t priority;
    struct moment arrival; /* once finished, a date */
    int64_t created_ms;    /* if it was in line before it arrives, since when; or 0 */
    int64_t run_ms;
    int64_t max_run_ms; /* as it declares, or 0 */
    VECTOR(struct trace_role) roles;
    uint32_t pod_count;
    uint32_t min_pods; /* it runs while it has this many on nodes; at least 1 */
    int64_t size;      /* of all its pods, on the main axis */

    const pb_workload *own;        /* NULL unless it is some system's workload in the manifests */
    const pb_pod *const *own_pods; /* role by role; NULL unless they are in the manifests */
};

struct trace {
    struct arena *arena;
    int64_t default_run_ms;
    const pb_snapshot *manifests; /* empty if there are none */
    const char *dialect;          /* whose those are; may be empty */

    /* Each of these three starts with the manifests' table. */
    struct names resources;
    VECTOR(pb_namespace *) namespaces;
    VECTOR(struct trace_shape) shapes;

    VECTOR(pb_node *) nodes;
    VECTOR(const pb_pod *) bystanders; /* nobody's pods, which are on their nodes throughout */
    VECTOR(struct trace_queue) queues;
    struct names queue_names;      /* numbered like queues */
    bool queues_are_declared;      /* otherwise naming a queue makes it */
    VECTOR(struct trace_job) jobs; /* once finished, in the order of arrival */
    struct names job_keys;
    uint64_t pod_count;
    VECTOR(pb_warning *) warnings;

    /* Once finished. */
    enum axis main_axis; /* GPUs, or cpu if no job asks for any */
    struct demand capacity;
    int64_t start_ms;     /* the first arrival */
    int64_t ideal_end_ms; /* when the last job would end if none waited */
    int64_t longest_run_ms;
};

/* default_run_ms is for jobs that neither state a run time nor declare a longest one. */
struct trace *trace_create(struct arena *arena, int64_t default_run_ms);

/* All but its jobs. Call it even if the snapshot is empty; that must outlive the trace. */
void trace_add_manifests(struct trace *trace, const pb_snapshot *snapshot);
int trace_add_node_table(struct trace *trace, const char *path, struct berth_error *err);
int trace_add_queue_table(struct trace *trace, const char *path, struct berth_error *err);
int trace_add_manifest_jobs(struct trace *trace, struct timetable *timetable,
                            struct berth_error *err);
int trace_add_job_table(struct trace *trace, const char *path, struct berth_error *err);

int trace_finish(struct trace *trace, struct berth_error *err);

/* For those who fill it. */

/* Finds the queue or makes it, with nothing stated. It moves when the next is made. */
struct trace_queue *trace_queue_named(struct trace *trace, const char *name);

uint32_t trace_add_shape(struct trace *trace, pb_pod_shape *shape);

/* Fills in the key and the count of pods; and the run time, if that is UNSTATED. A name that is
 * taken gets a number. */
int trace_add_job(struct trace *trace, struct trace_job job, struct berth_error *err);

/* Of several with one code the first is kept. */
void trace_warn(struct trace *trace, const char *code, const char *message);

/* AXIS_COUNT if the resource is on none. */
enum axis axis_of(const char *resource);
const char *axis_resource(enum axis axis);

/* How many of the axis's units are one of the resource's. */
static inline int64_t axis_scale(enum axis axis)
{
    return axis == AXIS_GPU ? THOUSANDTHS : 1;
}

struct demand trace_demand_of(const struct trace *trace, const pb_amounts *amounts);
/* A part of a GPU does not count. */
struct demand trace_demand_of_shape(const struct trace *trace, const pb_pod_shape *shape);

/* Without the resources of which it has none, and with room for one more. GPUs are rounded up. */
pb_amounts *trace_amounts_of(struct arena *arena, const struct trace *trace, struct demand demand);

/* A shape that asks for that, and has no other wish. */
pb_pod_shape *trace_shape_of(struct trace *trace, struct demand demand);

#endif
