/* The table of jobs: a row for each, whose pods are all alike. */
#include "base/text.h"
#include "model/model.h"
#include "replay/simulate/tables.h"

enum job_column {
    JOB_NAME,
    JOB_QUEUE,
    JOB_MODELS,
    JOB_SUBMIT,
    JOB_DURATION,
    JOB_START,
    JOB_END,
    JOB_MAX_RUN,
    JOB_PODS,
    JOB_MIN_PODS,
    JOB_PRIORITY,
    JOB_GPU_MILLI,
    JOB_AMOUNTS,
};

static const char *const headings[] = {
    [JOB_NAME] = "name job jobname",
    [JOB_QUEUE] = "queue",
    [JOB_MODELS] = "gpumodel gpuspec",
    [JOB_SUBMIT] = "submit submittime creationtime",
    [JOB_DURATION] = "duration runtime",
    [JOB_START] = "start starttime scheduledtime",
    [JOB_END] = "end endtime deletiontime",
    [JOB_MAX_RUN] = "timelimit",
    [JOB_PODS] = "pods",
    [JOB_MIN_PODS] = "minpods",
    [JOB_PRIORITY] = "priority",
    [JOB_GPU_MILLI] = "gpumilli",
    AMOUNT_HEADINGS,
};

struct job_table {
    struct trace *trace;
    struct cells cells;
    uint32_t namespace;
    uint32_t first_shape;
    struct names shape_keys; /* numbered like the trace's shapes, from first_shape on */
    struct text key;
};

static uint32_t default_namespace(struct trace *trace)
{
    for (uint32_t i = 0; i < trace->namespaces.count; i++) {
        if (text_equal(trace->namespaces.items[i]->name, "default"))
            return i;
    }

    pb_namespace *namespace = PB_NEW(trace->arena, namespace);
    pb_label *label = PB_NEW(trace->arena, label);
    label->key = pb_string("kubernetes.io/metadata.name");
    label->value = namespace->name = pb_string("default");
    namespace->labels = arena_copy(trace->arena, &label, sizeof label);
    namespace->n_labels = 1;
    VECTOR_PUSH(trace->arena, &trace->namespaces, namespace);
    return (uint32_t)trace->namespaces.count - 1;
}

/* Shapes */

struct request_row {
    struct demand demand; /* with each GPU counted whole */
    int64_t gpu_part;     /* the thousandths that it takes of each */
};

static int read_request(const struct cells *cells, struct request_row *request,
                        struct berth_error *err)
{
    int64_t *gpus = &request->demand.of[AXIS_GPU];

    *request = (struct request_row){.gpu_part = THOUSANDTHS};
    TRY(table_read_demand(cells, JOB_AMOUNTS, &request->demand, err));
    if (*gpus > 0 && *gpus < THOUSANDTHS) {
        request->gpu_part = *gpus;
        *gpus = THOUSANDTHS;
    } else if (*gpus % THOUSANDTHS != 0 || *gpus / THOUSANDTHS > MODEL_GPU_SHARE_LIMIT) {
        return cells_refuse(cells, JOB_AMOUNTS + COLUMN_GPUS, err,
                            "is neither a part of one GPU nor a whole number up to %d",
                            MODEL_GPU_SHARE_LIMIT);
    } else if (*gpus > 0) {
        TRY(cells_integer(cells, JOB_GPU_MILLI, 1, THOUSANDTHS, &request->gpu_part, err));
    }
    return BERTH_OK;
}

/* `models` has a vertical bar between each two. */
static void require_models(struct arena *arena, pb_pod_shape *shape, const char *models)
{
    pb_requirement *requirement = PB_NEW(arena, requirement);
    pb_selector *selector = PB_NEW(arena, selector);
    VECTOR(char *) values = {0};

    for (char *rest = arena_strdup(arena, models); rest != NULL;)
        VECTOR_PUSH(arena, &values, strsep(&rest, "|"));
    requirement->key = pb_string(GPU_MODEL_LABEL);
    requirement->operator_ = PB_ENUM(OPERATOR, IN);
    requirement->values = values.items;
    requirement->n_values = values.count;
    selector->requirements = arena_copy(arena, &requirement, sizeof requirement);
    selector->n_requirements = 1;
    shape->node_affinity = arena_copy(arena, &selector, sizeof selector);
    shape->n_node_affinity = 1;
}

static pb_pod_shape *new_shape(struct trace *trace, struct request_row request, const char *models)
{
    pb_gpu_share *share = NULL;

    if (request.gpu_part < THOUSANDTHS) {
        share = PB_NEW(trace->arena, gpu_share);
        share->fraction = (double)request.gpu_part / THOUSANDTHS;
        share->gpu_count = (uint32_t)(request.demand.of[AXIS_GPU] / THOUSANDTHS);
        request.demand.of[AXIS_GPU] = 0;
    }

    pb_pod_shape *shape = trace_shape_of(trace, request.demand);
    shape->gpu_share = share;
    if (*models != '\0')
        require_models(trace->arena, shape, models);
    return shape;
}

static int read_shape(struct job_table *table, uint32_t *shape, struct berth_error *err)
{
    struct request_row request;
    const char *models = "";
    bool is_new;

    TRY(read_request(&table->cells, &request, err));
    TRY(cells_text(&table->cells, JOB_MODELS, &models, err));
    table->key.length = 0;
    text_add_bytes(&table->key, &request, sizeof request);
    text_add(&table->key, models);
    *shape = table->first_shape +
             names_intern_bytes(&table->shape_keys, table->key.bytes, table->key.length, &is_new);
    if (is_new)
        trace_add_shape(table->trace, new_shape(table->trace, request, models));
    return BERTH_OK;
}

/* Jobs */

static int read_queue(struct job_table *table, struct trace_job *job, struct berth_error *err)
{
    struct trace *trace = table->trace;
    const struct cells *cells = &table->cells;
    const char *name = trace->queues_are_declared && trace->queues.count == 1
                           ? trace->queues.items[0].name
                           : DEFAULT_QUEUE;

    TRY(cells_text(cells, JOB_QUEUE, &name, err));
    if (trace->queues_are_declared && names_find(&trace->queue_names, name) == NO_NAME) {
        if (csv_has(cells->csv, JOB_QUEUE))
            return cells_refuse(cells, JOB_QUEUE, err, "is not one of the queues");
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s:%u: has no column queue, and no queue is called " DEFAULT_QUEUE,
                         cells->csv->file, cells->csv->header.line);
    }

    const struct trace_queue *queue = trace_queue_named(trace, name);
    job->queue = (int32_t)(queue - trace->queues.items);
    return BERTH_OK;
}

/* A record of what happened gives the run time as from its start to its end. */
static int read_times(const struct cells *cells, struct trace_job *job, struct berth_error *err)
{
    if (csv_has(cells->csv, JOB_SUBMIT) && !cells_have(cells, JOB_SUBMIT))
        return cells_refuse(cells, JOB_SUBMIT, err, "is no time; every job needs one");
    TRY(cells_moment(cells, JOB_SUBMIT, &job->arrival, err));
    TRY(cells_duration_ms(cells, JOB_MAX_RUN, &job->max_run_ms, err));
    if (cells_have(cells, JOB_DURATION) || !cells_have(cells, JOB_END))
        return cells_duration_ms(cells, JOB_DURATION, &job->run_ms, err);

    struct moment start = job->arrival;
    struct moment end = {0};
    TRY(cells_moment(cells, JOB_START, &start, err));
    TRY(cells_moment(cells, JOB_END, &end, err));
    if (end.is_date != start.is_date || end.ms < start.ms)
        return cells_refuse(cells, JOB_END, err,
                            "is before the job's start, or only one of them is a date");
    job->run_ms = end.ms - start.ms;
    return BERTH_OK;
}

static int read_job(struct job_table *table, struct berth_error *err)
{
    struct trace *trace = table->trace;
    const struct cells *cells = &table->cells;
    struct trace_job job = {.namespace = table->namespace, .run_ms = UNSTATED};
    struct trace_role role = {"main", .labels = NO_NAME};
    int64_t priority = 0;
    int64_t pods = 1;

    TRY(cells_text(cells, JOB_NAME, &job.name, err));
    TRY(read_times(cells, &job, err));
    TRY(read_queue(table, &job, err));
    TRY(read_shape(table, &role.shape, err));
    TRY(cells_integer(cells, JOB_PRIORITY, INT32_MIN, INT32_MAX, &priority, err));
    TRY(cells_integer(cells, JOB_PODS, 1, TRACE_JOB_POD_LIMIT, &pods, err));

    int64_t min_pods = pods;
    TRY(cells_integer(cells, JOB_MIN_PODS, 1, pods, &min_pods, err));
    if (job.name == NULL)
        job.name = arena_printf(trace->arena, "job-%zu", trace->jobs.count + 1);
    job.priority = (int32_t)priority;
    job.min_pods = (uint32_t)min_pods;
    role.count = (uint32_t)pods;
    VECTOR_PUSH(trace->arena, &job.roles, role);
    return trace_add_job(trace, job, err);
}

int trace_add_job_table(struct trace *trace, const char *path, struct berth_error *err)
{
    struct csv csv;

    TRY(table_read(trace, path, headings, COUNT_OF(headings), &csv, err));
    TRY(table_require_amounts(&csv, JOB_AMOUNTS, err));
    if (!csv_has(&csv, JOB_SUBMIT))
        trace_warn(trace, "ArrivalAssumed",
                   text_printable(trace->arena,
                                  arena_printf(trace->arena,
                                               "%s has no column submit, so its jobs all arrive "
                                               "at the start",
                                               path)));

    struct job_table table = {
        .trace = trace,
        .cells = cells_of(&csv, JOB_SUBMIT),
        .namespace = default_namespace(trace),
        .first_shape = (uint32_t)trace->shapes.count,
        .shape_keys = {.arena = trace->arena},
        .key = {.arena = trace->arena},
    };
    VECTOR_EACH (row, &csv.rows) {
        table.cells.row = row;
        TRY(read_job(&table, err));
    }
    return BERTH_OK;
}
