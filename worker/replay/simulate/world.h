/* The simulated cluster: what becomes of jobs and pods as time passes and decisions are applied.
 *
 * A job runs exactly while at least its minimum of pods are placed, and a pod works exactly while
 * it is placed and its job runs. A job that falls below its minimum loses all its pods and its
 * work. */
#ifndef BERTH_SIMULATE_WORLD_H
#define BERTH_SIMULATE_WORLD_H

#include "base/heap.h"
#include "replay/simulate/binder.h"
#include "replay/simulate/meter.h"

#define NEVER INT64_MAX

struct world_rules {
    int64_t termination_delay_ms;
    int64_t ready_timeout_ms; /* until a job that is admitted and does not run is requeued; or 0 */
    enum node_choice node_choice;
};

enum life {
    LIFE_ABSENT, /* its job is not admitted, or only in part; never in a group */
    LIFE_PENDING,
    LIFE_PLACED,
    LIFE_LEAVING,
};

struct world_pod {
    struct world_job *job;
    const struct trace_role *role;
    const pb_pod *own; /* NULL unless the profile is to see it as the manifests have it */
    const char *name;
    enum life life;
    struct binder_kind *kind; /* while the binder has it */

    /* While it is placed or leaving. */
    uint32_t node; /* NO_NAME in a trace with none */
    char **gpu_ids;
    size_t gpu_id_count;
    int64_t placed_ms;
    int64_t gone_ms;
};

struct world_job {
    const struct trace_job *spec;
    const pb_workload *workload; /* NULL if the profile never sees it */
    struct world_pod *pods;      /* role by role */
    uint32_t placed;
    uint32_t leaving;
    size_t place; /* among the live */

    pb_admission *admission; /* for the forms that are admitted whole; NULL while it is pending */
    int64_t requeued_ms;
    int64_t running_since_ms;  /* 0 unless it runs */
    int64_t stranded_since_ms; /* 0 unless it is admitted and waits for nodes */
    uint32_t attempt;          /* an event of an earlier one is void */

    /* Its record. Times are 0 until they come. */
    int64_t first_start_ms;
    int64_t last_start_ms;
    int64_t finish_ms;
    int64_t ran_ms;
    uint32_t evictions; /* at most one in a cycle */
    int64_t evicted_ms;
    double lost_work;
    double stranded_work;
    const char *reason; /* why it last waited, or NULL */
};

struct world {
    struct arena *arena;
    const struct stage *stage;
    struct world_rules rules;
    int64_t now_ms;
    int64_t changed_ms;    /* when anything last happened */
    int64_t progressed_ms; /* when a job last arrived or finished */
    uint64_t changes;

    struct world_job *jobs; /* like the trace's */
    size_t arrived;
    size_t finished;
    VECTOR(struct world_job *) live; /* arrived, not finished, and seen by the profile */
    struct meter *meter;

    struct heap events;
    uint64_t event_count;
    struct binder *binder;              /* NULL if the profile places pods, or there is no node */
    VECTOR(struct world_pod *) unbound; /* for the binder: by priority, and then by admission */
};

struct world *world_create(struct arena *arena, const struct stage *stage,
                           struct world_rules rules);

/* When something next happens by itself, or NEVER. */
int64_t world_next_event_ms(struct world *world);

/* Moves on to a time no later than that, and lets happen what is due. */
void world_advance(struct world *world, int64_t now_ms);

/* Whether a decision could start anything. */
bool world_has_pending_work(const struct world *world);

/* Stops the clock. What still runs counts as useful. */
void world_close(struct world *world, int64_t end_ms);

/* What decisions do. Call world_bind() after the last of them. */

void world_admit(struct world *world, struct world_job *job, pb_admission *admission);

/* Makes a pod of an admitted job, and leaves it to the binder. The grant may be NULL. */
void world_submit_pod(struct world *world, struct world_pod *pod, const pb_pod_set_grant *grant);

void world_place_pod(struct world *world, struct world_pod *pod, uint32_t node);

/* A pod that is not placed is left alone. Each returns whether it has stopped anything. */
bool world_evict_pod(struct world *world, struct world_pod *pod);
bool world_evict_job(struct world *world, struct world_job *job);

void world_bind(struct world *world);

#endif
