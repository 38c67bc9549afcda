#include "model/model.h"

#include "base/text.h"
#include "model/build.h"
#include "model/prefetch.h"
#include "model/quota.h"

static int compare_strings(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int compare_flavors(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(const pb_flavor *const *)left)->name,
                  (*(const pb_flavor *const *)right)->name);
}

static void number_resources(struct model *model, const struct request_rules *rules)
{
    static const char *const always[] = {"cpu", "memory", "pods"};
    const pb_snapshot *snapshot = model->snapshot;
    VECTOR(const char *) sorted = {0};

    for (size_t i = 0; i < COUNT_OF(always); i++)
        VECTOR_PUSH(model->arena, &sorted, always[i]);
    for (size_t i = 0; i < snapshot->n_resources; i++)
        VECTOR_PUSH(model->arena, &sorted, snapshot->resources[i]);
    VECTOR_EACH (transformation, &rules->transformations) {
        VECTOR_EACH (output, &transformation->outputs)
            VECTOR_PUSH(model->arena, &sorted, output->resource);
    }
    VECTOR_SORT(&sorted, compare_strings, NULL);
    VECTOR_EACH (name, &sorted)
        names_intern(&model->resources, *name, NULL);

    model->pods_resource = names_find(&model->resources, "pods");
    model->resource_at = ARENA_ARRAY(model->arena, uint32_t, snapshot->n_resources);
    for (size_t i = 0; i < snapshot->n_resources; i++)
        model->resource_at[i] = names_find(&model->resources, snapshot->resources[i]);
}

static void number_flavors(struct model *model)
{
    const pb_snapshot *snapshot = model->snapshot;

    for (size_t i = 0; i < snapshot->n_flavors; i++)
        VECTOR_PUSH(model->arena, &model->flavors, snapshot->flavors[i]);
    VECTOR_SORT(&model->flavors, compare_flavors, NULL);
    VECTOR_EACH (flavor, &model->flavors)
        names_intern(&model->flavor_names, (*flavor)->name, NULL);

    model->flavor_at = ARENA_ARRAY(model->arena, uint32_t, snapshot->n_flavors);
    for (size_t i = 0; i < snapshot->n_flavors; i++)
        model->flavor_at[i] = names_find(&model->flavor_names, snapshot->flavors[i]->name);
}

static void build_shapes(struct model *model, const struct request_rules *rules)
{
    const pb_snapshot *snapshot = model->snapshot;

    model->shapes = ARENA_ARRAY(model->arena, struct shape, snapshot->n_shapes);
    for (size_t i = 0; i < snapshot->n_shapes; i++) {
        model->shapes[i].spec = snapshot->shapes[i];
        model->shapes[i].requests = requests_of_shape(model->arena, snapshot, snapshot->shapes[i],
                                                      rules, &model->resources);
    }
}

static struct queue *queue_submitted_to(const struct model *model, const pb_workload *spec)
{
    if (spec->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE)
        return model->queue_at[spec->queue];
    if (spec->submitted_to_case != BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE)
        return NULL;

    const pb_local_queue *local = model->snapshot->local_queues[spec->local_queue];
    return local->missing ? NULL : model->queue_at[local->queue];
}

static void start_running(struct model *model, struct workload *workload)
{
    const pb_admission *admission = workload->spec->admission;

    workload->state = WORKLOAD_RUNNING;
    workload->queue = model->queue_at[admission->queue];
    workload->started_ms = admission->started_ms;
    workload->evicted = admission->evicted;
    workload->usage.items = ARENA_ARRAY(model->arena, struct cell_amount, admission->n_amounts);
    workload->usage.capacity = admission->n_amounts;
    for (size_t i = 0; i < admission->n_amounts; i++) {
        const struct cell cell = {model->flavor_at[admission->flavors[i]],
                                  model->resource_at[admission->resources[i]]};

        usage_add(model->arena, &workload->usage, tree_find_cell(workload->queue->tree, cell),
                  admission->amounts[i]);
    }
    quota_charge(workload->queue, &workload->usage, CHARGE);
}

static int build_workloads(struct model *model, struct berth_error *err)
{
    const pb_snapshot *snapshot = model->snapshot;
    struct text key = {.arena = model->arena};

    model->workloads.items = ARENA_ARRAY(model->arena, struct workload, snapshot->n_workloads);
    model->workloads.count = model->workloads.capacity = snapshot->n_workloads;
    names_reserve(&model->workload_keys, snapshot->n_workloads);
    for (uint32_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_workload *spec = snapshot->workloads[i];
        const pb_namespace *namespace = snapshot->namespaces[spec->namespace_];

        prefetch_specs(snapshot, i);
        key.length = 0;
        text_add(&key, namespace->name);
        text_add(&key, "/");
        text_add(&key, spec->name);
        if (names_intern_bytes(&model->workload_keys, key.bytes, key.length, NULL) != i)
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "snapshot: workloads[%u]: the name \"%s\" is there twice", i,
                             text_string(&key));

        model->workloads.items[i] = (struct workload){
            .spec = spec,
            .key = names_text(&model->workload_keys, i),
            .namespace = namespace,
            .queue = queue_submitted_to(model, spec),
            .index = i,
            .state = spec->group != NULL ? WORKLOAD_GROUP : WORKLOAD_PENDING,
            .priority = spec->priority,
            .queued_ms =
                spec->requeued_ms != 0 ? spec->requeued_ms : workload_created_ms(model, spec),
        };
        if (spec->admission != NULL)
            start_running(model, &model->workloads.items[i]);
    }
    return BERTH_OK;
}

int model_build(struct arena *arena, const pb_snapshot *snapshot, const struct request_rules *rules,
                int64_t now_ms, struct model **out, struct berth_error *err)
{
    TRY(snapshot_validate(arena, snapshot, err));
    return model_build_valid(arena, snapshot, rules, now_ms, out, err);
}

int model_build_valid(struct arena *arena, const pb_snapshot *snapshot,
                      const struct request_rules *rules, int64_t now_ms, struct model **out,
                      struct berth_error *err)
{
    struct model *model = ARENA_NEW(arena, struct model);

    *model = (struct model){
        .arena = arena,
        .snapshot = snapshot,
        .now_ms = now_ms,
        .resources = {.arena = arena},
        .flavor_names = {.arena = arena},
        .workload_keys = {.arena = arena},
    };
    number_resources(model, rules);
    number_flavors(model);
    build_shapes(model, rules);
    model_build_trees(model);
    TRY(model_build_quotas(model, err));
    TRY(build_workloads(model, err));
    *out = model;
    return BERTH_OK;
}

struct workload *model_find_workload(const struct model *model, const char *key)
{
    const uint32_t index = names_find(&model->workload_keys, key);

    return index != NO_NAME ? &model->workloads.items[index] : NULL;
}

char *snapshot_key(struct arena *arena, const pb_snapshot *snapshot, uint32_t namespace,
                   const char *name)
{
    const char *prefix = snapshot->namespaces[namespace]->name;
    char *key = ARENA_ARRAY(arena, char, strlen(prefix) + sizeof "/" + strlen(name));

    stpcpy(stpcpy(stpcpy(key, prefix), "/"), name);
    return key;
}

static int compare_keys(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(struct workload *const *)left)->key, (*(struct workload *const *)right)->key);
}

void workloads_sort_by_key(struct workload_list *workloads)
{
    VECTOR_SORT(workloads, compare_keys, NULL);
}

int workload_compare_identity(const struct workload *a, const struct workload *b)
{
    const int order = strcmp(a->spec->uid, b->spec->uid);

    return order != 0 ? order : strcmp(a->key, b->key);
}
