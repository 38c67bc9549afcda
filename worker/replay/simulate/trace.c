#include "replay/simulate/trace.h"

#include <math.h>

#include "base/amount.h"
#include "base/text.h"
#include "model/gpus.h"

/* Where no job has a date. It is a midnight, so that Unix times keep their hour of the day. */
#define YEAR_2000_MS INT64_C(946684800000)

enum axis axis_of(const char *resource)
{
    if (text_equal(resource, "cpu"))
        return AXIS_CPU;
    if (text_equal(resource, "memory"))
        return AXIS_MEMORY;
    return resource_is_gpu(resource) ? AXIS_GPU : AXIS_COUNT;
}

const char *axis_resource(enum axis axis)
{
    static const char *const names[AXIS_COUNT] = {"cpu", "memory", GPU_RESOURCE};

    return names[axis];
}

struct demand trace_demand_of(const struct trace *trace, const pb_amounts *amounts)
{
    struct demand demand = {0};

    for (size_t i = 0; amounts != NULL && i < amounts->n_amounts; i++) {
        const enum axis axis = axis_of(names_text(&trace->resources, amounts->resources[i]));

        if (axis != AXIS_COUNT)
            demand.of[axis] =
                amount_add(demand.of[axis], amount_multiply(amounts->amounts[i], axis_scale(axis)));
    }
    return demand;
}

struct demand trace_demand_of_shape(const struct trace *trace, const pb_pod_shape *shape)
{
    const pb_amounts requests = {
        .resources = shape->resources, .amounts = shape->amounts, .n_amounts = shape->n_amounts};

    return trace_demand_of(trace, &requests);
}

pb_amounts *trace_amounts_of(struct arena *arena, const struct trace *trace, struct demand demand)
{
    pb_amounts *amounts = PB_NEW(arena, amounts);

    amounts->resources = ARENA_ARRAY(arena, uint32_t, AXIS_COUNT + 1);
    amounts->amounts = ARENA_ARRAY(arena, int64_t, AXIS_COUNT + 1);
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        if (demand.of[axis] <= 0)
            continue;
        amounts->resources[amounts->n_resources++] =
            names_find(&trace->resources, axis_resource(axis));
        amounts->amounts[amounts->n_amounts++] = (demand.of[axis] - 1) / axis_scale(axis) + 1;
    }
    return amounts;
}

pb_pod_shape *trace_shape_of(struct trace *trace, struct demand demand)
{
    const pb_amounts *amounts = trace_amounts_of(trace->arena, trace, demand);
    pb_pod_shape *shape = PB_NEW(trace->arena, pod_shape);

    shape->resources = amounts->resources;
    shape->amounts = amounts->amounts;
    shape->n_resources = shape->n_amounts = amounts->n_amounts;
    return shape;
}

struct trace *trace_create(struct arena *arena, int64_t default_run_ms)
{
    struct trace *trace = ARENA_NEW(arena, struct trace);

    *trace = (struct trace){
        .arena = arena,
        .default_run_ms = default_run_ms,
        .resources = {.arena = arena},
        .queue_names = {.arena = arena},
        .job_keys = {.arena = arena},
    };
    return trace;
}

struct trace_queue *trace_queue_named(struct trace *trace, const char *name)
{
    const struct demand unstated = {{UNSTATED, UNSTATED, UNSTATED}};
    bool is_new;
    const uint32_t number = names_intern(&trace->queue_names, name, &is_new);

    if (is_new)
        VECTOR_PUSH(trace->arena, &trace->queues,
                    (struct trace_queue){names_text(&trace->queue_names, number), .weight = 1,
                                         unstated, unstated, .own = NO_NAME});
    return &trace->queues.items[number];
}

uint32_t trace_add_shape(struct trace *trace, pb_pod_shape *shape)
{
    VECTOR_PUSH(trace->arena, &trace->shapes, (struct trace_shape){shape, shape});
    return (uint32_t)trace->shapes.count - 1;
}

int trace_add_job(struct trace *trace, struct trace_job job, struct berth_error *err)
{
    const char *namespace = trace->namespaces.items[job.namespace]->name;
    uint64_t pod_count = 0;

    job.key = arena_printf(trace->arena, "%s/%s", namespace, job.name);
    while (names_find(&trace->job_keys, job.key) != NO_NAME)
        job.key = arena_printf(trace->arena, "%s (%zu)", job.key, trace->jobs.count + 1);
    names_intern(&trace->job_keys, job.key, NULL);
    job.name = job.key + strlen(namespace) + 1;

    VECTOR_EACH (role, &job.roles)
        pod_count += role->count;
    trace->pod_count += pod_count;
    if (pod_count > TRACE_JOB_POD_LIMIT || trace->pod_count > TRACE_POD_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: a simulation has a limit of %d pods in a job, and of %d in all",
                         job.key, TRACE_JOB_POD_LIMIT, TRACE_POD_LIMIT);
    job.pod_count = (uint32_t)pod_count;

    if (job.run_ms == UNSTATED && job.max_run_ms == 0)
        trace_warn(trace, "RunTimeAssumed",
                   arena_printf(trace->arena,
                                "some jobs, such as %s, state no run time, and get the default",
                                job.key));
    if (job.run_ms == UNSTATED)
        job.run_ms = job.max_run_ms != 0 ? job.max_run_ms : trace->default_run_ms;
    if (job.max_run_ms != 0)
        job.run_ms = amount_min(job.run_ms, job.max_run_ms);
    job.run_ms = amount_min(job.run_ms, LONGEST_MS);
    if (job.queue != NO_QUEUE)
        trace->queues.items[job.queue].has_jobs = true;
    VECTOR_PUSH(trace->arena, &trace->jobs, job);
    return BERTH_OK;
}

void trace_warn(struct trace *trace, const char *code, const char *message)
{
    size_t at = 0;

    while (at < trace->warnings.count && strcmp(trace->warnings.items[at]->code, code) < 0)
        at++;
    if (at < trace->warnings.count && text_equal(trace->warnings.items[at]->code, code))
        return;

    pb_warning *warning = PB_NEW(trace->arena, warning);
    warning->code = arena_strdup(trace->arena, code);
    warning->message = arena_strdup(trace->arena, message);
    VECTOR_INSERT(trace->arena, &trace->warnings, at, warning);
}

/* Finishing */

/* A part in MiB is taken as of the largest GPU. */
static int64_t thousandths_of(const struct trace *trace, const pb_gpu_share *share)
{
    int64_t largest_mib = share->memory_mib;

    if (share->fraction > 0)
        return llround(THOUSANDTHS * share->fraction);
    VECTOR_EACH (node, &trace->nodes)
        largest_mib = amount_max(largest_mib, (*node)->gpu_memory_mib);
    return llround(THOUSANDTHS * (double)share->memory_mib / (double)largest_mib);
}

static pb_pod_shape *with_whole_gpus(struct trace *trace, const pb_pod_shape *shared)
{
    pb_pod_shape *whole = arena_copy(trace->arena, shared, sizeof *whole);
    size_t count = 0;

    whole->resources = ARENA_ARRAY(trace->arena, uint32_t, shared->n_amounts + 1);
    whole->amounts = ARENA_ARRAY(trace->arena, int64_t, shared->n_amounts + 1);
    for (size_t i = 0; i < shared->n_amounts; i++) {
        if (axis_of(names_text(&trace->resources, shared->resources[i])) == AXIS_GPU)
            continue;
        whole->resources[count] = shared->resources[i];
        whole->amounts[count++] = shared->amounts[i];
    }
    whole->resources[count] = names_find(&trace->resources, GPU_RESOURCE);
    whole->amounts[count++] = shared->gpu_share->gpu_count;
    whole->n_resources = whole->n_amounts = count;
    whole->gpu_share = NULL;
    return whole;
}

static void measure_shape(struct trace *trace, struct trace_shape *shape)
{
    const pb_pod_shape *spec = shape->spec;

    shape->demand = trace_demand_of_shape(trace, spec);
    if (spec->gpu_share != NULL) {
        shape->demand.of[AXIS_GPU] =
            thousandths_of(trace, spec->gpu_share) * spec->gpu_share->gpu_count;
        shape->whole = with_whole_gpus(trace, spec);
    }
}

static void measure_jobs(struct trace *trace)
{
    VECTOR_EACH (job, &trace->jobs) {
        VECTOR_EACH (role, &job->roles) {
            if (trace->shapes.items[role->shape].demand.of[AXIS_GPU] > 0)
                trace->main_axis = AXIS_GPU;
        }
    }
    VECTOR_EACH (job, &trace->jobs) {
        VECTOR_EACH (role, &job->roles) {
            const int64_t each = trace->shapes.items[role->shape].demand.of[trace->main_axis];

            job->size = amount_add(job->size, amount_multiply(each, role->count));
        }
    }
}

static void add_stated(struct demand *sum, struct demand more)
{
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        sum->of[axis] = amount_add(sum->of[axis], amount_max(more.of[axis], 0));
}

/* Queues in use that state no quota divide, by weight and in whole units, what the others leave. */
static void divide_capacity(struct trace *trace)
{
    struct demand stated = {0};
    double weights = 0;
    const enum axis axis = trace->main_axis;

    VECTOR_EACH (node, &trace->nodes)
        add_stated(&trace->capacity, trace_demand_of(trace, (*node)->allocatable));
    VECTOR_EACH (queue, &trace->queues) {
        add_stated(&stated, queue->quota);
        weights += queue->quota.of[axis] == UNSTATED && queue->has_jobs ? queue->weight : 0;
    }
    if (trace->nodes.count == 0)
        trace->capacity = stated;

    const int64_t left = amount_max(trace->capacity.of[axis] - stated.of[axis], 0) / THOUSANDTHS;
    VECTOR_EACH (queue, &trace->queues) {
        const double part =
            queue->has_jobs && weights > 0 ? (double)left * queue->weight / weights : 0;

        if (queue->quota.of[axis] != UNSTATED)
            continue;
        queue->quota.of[axis] = amount_multiply((int64_t)part, THOUSANDTHS);
        if (queue->limit.of[axis] != UNSTATED)
            queue->quota.of[axis] = amount_min(queue->quota.of[axis], queue->limit.of[axis]);
    }
}

static int compare_arrivals(const void *left, const void *right, void *unused)
{
    const struct trace_job *a = left;
    const struct trace_job *b = right;
    const int order = COMPARE(a->arrival.ms, b->arrival.ms);

    (void)unused;
    return order != 0 ? order : strcmp(a->key, b->key);
}

static void date_jobs(struct trace *trace)
{
    int64_t origin_ms = INT64_MAX;

    VECTOR_EACH (job, &trace->jobs)
        origin_ms = amount_min(origin_ms, job->arrival.is_date ? job->arrival.ms : INT64_MAX);
    if (origin_ms == INT64_MAX)
        origin_ms = YEAR_2000_MS;
    VECTOR_EACH (job, &trace->jobs) {
        if (!job->arrival.is_date)
            job->arrival = (struct moment){origin_ms + job->arrival.ms, .is_date = true};
        trace->ideal_end_ms = amount_max(trace->ideal_end_ms, job->arrival.ms + job->run_ms);
        trace->longest_run_ms = amount_max(trace->longest_run_ms, job->run_ms);
    }
    VECTOR_SORT(&trace->jobs, compare_arrivals, NULL);
    trace->start_ms = trace->jobs.items[0].arrival.ms;
}

static int refuse_empty(const struct trace *trace, struct berth_error *err)
{
    VECTOR_EACH (warning, &trace->warnings) {
        if (words_include("NoPods OtherSchedulersWork", (*warning)->code))
            return error_set(err, BERTH_INVALID_ARGUMENT, "the input has no job to play: %s",
                             (*warning)->message);
    }
    return error_set(err, BERTH_INVALID_ARGUMENT, "the input has no job to play");
}

int trace_finish(struct trace *trace, struct berth_error *err)
{
    if (trace->jobs.count == 0)
        return refuse_empty(trace, err);
    VECTOR_EACH (shape, &trace->shapes)
        measure_shape(trace, shape);
    measure_jobs(trace);
    divide_capacity(trace);
    date_jobs(trace);
    if (trace->nodes.count == 0 && !trace->queues_are_declared)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the input has neither nodes nor queues; give manifests of them, or "
                         "--nodes");
    return BERTH_OK;
}
