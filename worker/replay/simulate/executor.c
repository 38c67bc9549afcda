#include "replay/simulate/executor.h"

#include "base/text.h"

/* Decisions spell names out. All but `words` are numbered like the tables that they are of. */
struct executor {
    struct world *world;
    struct names jobs;
    struct names nodes;
    struct names flavors;
    struct names words; /* reason codes and GPU ids, which must outlive their decision */
};

struct executor *executor_create(struct world *world)
{
    const struct stage *stage = world->stage;
    const struct names none = {.arena = world->arena};
    struct executor *executor = ARENA_NEW(world->arena, struct executor);

    *executor = (struct executor){world, none, none, none, none};
    VECTOR_EACH (job, &stage->trace->jobs)
        names_intern(&executor->jobs, job->key, NULL);
    VECTOR_EACH (node, &stage->trace->nodes)
        names_intern(&executor->nodes, (*node)->name, NULL);
    for (size_t i = 0; i < stage->scenery->n_flavors; i++)
        names_intern(&executor->flavors, stage->scenery->flavors[i]->name, NULL);
    return executor;
}

static const char *keep_word(struct executor *executor, const char *word)
{
    const uint32_t number = names_intern(&executor->words, word, NULL);

    return names_text(&executor->words, number);
}

static struct world_job *job_named(const struct executor *executor, const char *key)
{
    const uint32_t number = names_find(&executor->jobs, key);

    BERTH_ASSERT(number < executor->world->arrived); /* the engine saw only these */
    return &executor->world->jobs[number];
}

/* A job's pods by name. It is made anew for each decision, as most jobs need it only once. */
static struct names pod_names_of(struct arena *scratch, const struct world_job *job)
{
    struct names names = {.arena = scratch};

    for (uint32_t i = 0; i < job->spec->pod_count; i++)
        names_intern(&names, job->pods[i].name, NULL);
    return names;
}

static struct world_pod *pod_named(struct world_job *job, const struct names *names,
                                   const char *key)
{
    const uint32_t number = names_find(names, strchr(key, '/') + 1);

    BERTH_ASSERT(number != NO_NAME);
    return &job->pods[number];
}

/* Evictions */

static void evict(struct executor *executor, struct arena *scratch, const pb_target *target)
{
    struct world *world = executor->world;
    struct world_job *job = job_named(executor, target->workload);
    bool has_stopped = false;

    if (target->whole || target->n_pods == 0) {
        has_stopped = world_evict_job(world, job);
    } else {
        const struct names names = pod_names_of(scratch, job);

        for (size_t i = 0; i < target->n_pods; i++)
            has_stopped |= world_evict_pod(world, pod_named(job, &names, target->pods[i]));
    }
    if (has_stopped) {
        job->evictions += job->evicted_ms != world->now_ms;
        job->evicted_ms = world->now_ms;
        job->reason = keep_word(executor, target->reason);
    }
}

/* Admissions */

static void place(struct executor *executor, struct world_pod *pod, const pb_placement *placement)
{
    struct world *world = executor->world;

    pod->gpu_id_count = placement->n_gpu_ids;
    pod->gpu_ids = ARENA_ARRAY(world->arena, char *, placement->n_gpu_ids);
    for (size_t i = 0; i < placement->n_gpu_ids; i++)
        pod->gpu_ids[i] = pb_string(keep_word(executor, placement->gpu_ids[i]));
    world_place_pod(world, pod, names_find(&executor->nodes, placement->node));
}

static void place_group(struct executor *executor, struct arena *scratch, struct world_job *job,
                        const pb_decision *decision)
{
    const struct names names = pod_names_of(scratch, job);

    for (size_t set = 0; set < decision->n_pod_sets; set++) {
        for (size_t i = 0; i < decision->pod_sets[set]->n_placements; i++) {
            const pb_placement *placement = decision->pod_sets[set]->placements[i];

            for (size_t k = 0; k < placement->n_pods; k++)
                place(executor, pod_named(job, &names, placement->pods[k]), placement);
        }
    }
}

static uint32_t queue_of(const pb_snapshot *scenery, const pb_workload *workload)
{
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE)
        return scenery->local_queues[workload->local_queue]->queue;
    return workload->queue;
}

static void record_usage(const struct executor *executor, const pb_decision *decision,
                         pb_admission *admission)
{
    struct arena *arena = executor->world->arena;
    const size_t count = decision->n_usage;

    admission->flavors = ARENA_ARRAY(arena, uint32_t, count);
    admission->resources = ARENA_ARRAY(arena, uint32_t, count);
    admission->amounts = ARENA_ARRAY(arena, int64_t, count);
    admission->n_flavors = admission->n_resources = admission->n_amounts = count;
    for (size_t i = 0; i < count; i++) {
        const pb_usage *usage = decision->usage[i];

        admission->flavors[i] = names_find(&executor->flavors, usage->flavor);
        admission->resources[i] =
            names_find(&executor->world->stage->trace->resources, usage->resource);
        admission->amounts[i] = usage->amount;
    }
}

/* `pods` are those of the grant's pod set. */
static void start_pod_set(struct executor *executor, struct world_pod *pods,
                          const pb_pod_set_grant *grant)
{
    uint32_t made = 0;

    for (size_t i = 0; i < grant->n_placements; i++) {
        for (uint32_t k = 0; k < grant->placements[i]->count; k++)
            place(executor, &pods[made++], grant->placements[i]);
    }
    while (made < grant->count)
        world_submit_pod(executor->world, &pods[made++], grant);
}

static void admit_workload(struct executor *executor, struct world_job *job,
                           const pb_decision *decision)
{
    struct world_pod *pods = job->pods;

    job->admission->queue = queue_of(executor->world->stage->scenery, job->workload);
    record_usage(executor, decision, job->admission);
    VECTOR_EACH (role, &job->spec->roles) {
        for (size_t i = 0; i < decision->n_pod_sets; i++) {
            if (text_equal(decision->pod_sets[i]->name, role->name))
                start_pod_set(executor, pods, decision->pod_sets[i]);
        }
        pods += role->count;
    }
}

static void admit(struct executor *executor, struct arena *scratch, struct world_job *job,
                  const pb_decision *decision)
{
    struct world *world = executor->world;

    if (world->stage->form == FORM_GROUP) {
        place_group(executor, scratch, job, decision);
        return;
    }

    pb_admission *admission = PB_NEW(world->arena, admission);
    admission->started_ms = world->now_ms;
    world_admit(world, job, admission);
    if (world->stage->form == FORM_WORKLOAD) {
        admit_workload(executor, job, decision);
        return;
    }
    for (uint32_t i = 0; i < job->spec->pod_count; i++)
        world_submit_pod(world, &job->pods[i], NULL);
}

/* Admissions come first, so that a job's new pods count before it is judged to have too few. */
void executor_apply(struct executor *executor, struct arena *scratch,
                    const pb_decision_set *decisions)
{
    for (size_t i = 0; i < decisions->n_decisions; i++) {
        const pb_decision *decision = decisions->decisions[i];
        struct world_job *job = job_named(executor, decision->workload);

        if (decision->verdict == PB_ENUM(VERDICT, ADMIT))
            admit(executor, scratch, job, decision);
        else if (job->reason == NULL || !text_equal(job->reason, decision->reason))
            job->reason = keep_word(executor, decision->reason);
    }
    for (size_t i = 0; i < decisions->n_decisions; i++) {
        for (size_t k = 0; k < decisions->decisions[i]->n_targets; k++)
            evict(executor, scratch, decisions->decisions[i]->targets[k]);
    }
    for (size_t i = 0; i < decisions->n_evictions; i++)
        evict(executor, scratch, decisions->evictions[i]);
    world_bind(executor->world);
}
