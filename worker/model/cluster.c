#include <math.h>

#include "base/golang.h"
#include "base/text.h"
#include "model/build.h"
#include "model/gpus.h"
#include "model/node_recency.h"
#include "model/vectors.h"

struct builder {
    struct cluster *cluster;
    const struct cluster_rules *rules;
    struct names kind_keys;
    struct names role_keys;
    VECTOR(struct role *) roles; /* numbered like role_keys */
    struct text key;
    bool queues_choose_nodes;
};

static void describe_resources(struct cluster *cluster, const struct cluster_rules *rules)
{
    const struct names *resources = &cluster->model->resources;

    cluster->cpu = names_find(resources, "cpu");
    cluster->memory = names_find(resources, "memory");
    cluster->counted = ARENA_ARRAY(cluster->arena, bool, cluster->width);
    cluster->tolerance = vector_new(cluster, cluster->arena);
    cluster->total = vector_new(cluster, cluster->arena);
    cluster->allocated = vector_new(cluster, cluster->arena);
    for (uint32_t i = 0; i < cluster->width; i++) {
        /* Volcano's tolerance is 0.1, and it counts all other resources in thousandths. */
        const bool has_same_unit =
            i == cluster->cpu || i == cluster->memory || i == cluster->model->pods_resource;

        cluster->counted[i] = rules->counts == NULL || rules->counts(names_text(resources, i));
        cluster->tolerance[i] = has_same_unit ? 0.1 : 0.0001;
        if (resource_is_gpu(names_text(resources, i)))
            VECTOR_PUSH(cluster->arena, &cluster->gpu_resources, i);
    }
}

static int compare_nodes(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(((const struct node *)left)->name, ((const struct node *)right)->name);
}

static void build_nodes(struct cluster *cluster)
{
    const pb_snapshot *snapshot = cluster->model->snapshot;
    struct arena *arena = cluster->arena;

    VECTOR_RESERVE(arena, &cluster->nodes, snapshot->n_nodes);
    for (size_t i = 0; i < snapshot->n_nodes; i++) {
        if (!snapshot->nodes[i]->missing)
            VECTOR_PUSH(arena, &cluster->nodes,
                        (struct node){snapshot->nodes[i], snapshot->nodes[i]->name});
    }
    VECTOR_SORT(&cluster->nodes, compare_nodes, NULL);

    node_recency_open(cluster);
    VECTOR_EACH (node, &cluster->nodes) {
        node->index = names_intern(&cluster->node_names, node->name, NULL);
        node->is_cordoned = node->spec->cordoned;
        node->allocatable = vector_of(cluster, node->spec->allocatable, 0);
        node->used = vector_new(cluster, arena);
        node->freeing = vector_new(cluster, arena);
        node->reserved = vector_new(cluster, arena);
        node->present = vector_new(cluster, arena);
        gpus_describe_node(cluster, node);
        vector_add(cluster, cluster->total, 1, node->allocatable);
    }

    cluster->node_at = ARENA_ARRAY(arena, struct node *, snapshot->n_nodes);
    for (size_t i = 0; i < snapshot->n_nodes; i++)
        cluster->node_at[i] = cluster_find_node(cluster, snapshot->nodes[i]->name);
}

static void open_accounts(struct builder *builder)
{
    struct cluster *cluster = builder->cluster;

    cluster->accounts =
        ARENA_ARRAY(cluster->arena, struct queue_account, cluster->model->queues.count);
    VECTOR_EACH (queue, &cluster->model->queues) {
        const pb_allotment *allotment = (*queue)->spec->allotment;

        account_of(cluster, *queue)->allocated = vector_new(cluster, cluster->arena);
        account_of(cluster, *queue)->allocated_below = vector_new(cluster, cluster->arena);
        builder->queues_choose_nodes |= allotment != NULL && allotment->node_groups != NULL;
    }
}

static struct role *role_of(struct builder *builder, struct job *job, const char *name)
{
    struct arena *arena = builder->cluster->arena;
    bool is_new;

    builder->key.length = 0;
    text_add_bytes(&builder->key, &job->index, sizeof job->index);
    text_add(&builder->key, name);

    const uint32_t number =
        names_intern_bytes(&builder->role_keys, builder->key.bytes, builder->key.length, &is_new);
    if (is_new) {
        struct role *role = ARENA_NEW(arena, struct role);

        role->name = name;
        VECTOR_PUSH(arena, &builder->roles, role);
        VECTOR_PUSH(arena, &job->roles, role);
    }
    return builder->roles.items[number];
}

static void add_job(struct builder *builder, struct workload *workload)
{
    struct cluster *cluster = builder->cluster;
    const pb_group *spec = workload->spec->group;
    struct job *job = ARENA_NEW(cluster->arena, struct job);
    uint64_t role_sum = 0;

    *job = (struct job){
        .workload = workload,
        .spec = spec,
        .queue = builder->rules->needs_queue ? workload->queue : NULL,
        .index = (uint32_t)cluster->jobs.count,
        .enqueued =
            builder->rules->has_open_queues || spec->phase != PB_ENUM(GROUP_PHASE, UNSPECIFIED),
        .allocated = vector_new(cluster, cluster->arena),
        .min_resources =
            spec->min_resources != NULL ? vector_of(cluster, spec->min_resources, 0) : NULL,
    };
    for (size_t i = 0; i < spec->n_role_minima; i++) {
        role_of(builder, job, spec->role_minima[i]->role)->min_pods =
            spec->role_minima[i]->min_pods;
        role_sum += spec->role_minima[i]->min_pods;
    }
    job->roles_count = spec->min_pods >= role_sum;

    workload->job = job;
    VECTOR_PUSH(cluster->arena, &cluster->jobs, job);
    if (job->queue != NULL)
        VECTOR_PUSH(cluster->arena, &account_of(cluster, job->queue)->jobs, job);
}

static void build_jobs(struct builder *builder)
{
    struct model *model = builder->cluster->model;
    struct workload_list groups = {0};

    VECTOR_EACH (workload, &model->workloads) {
        const pb_group *group = workload->spec->group;
        const bool has_queue = workload->queue != NULL && !workload->queue->spec->missing &&
                               queue_sort_of(workload->queue->spec) == builder->rules->queue_sort;

        if (group != NULL && text_equal(group->dialect, builder->rules->dialect) &&
            workload->spec->problem[0] == '\0' && (has_queue || !builder->rules->needs_queue))
            VECTOR_PUSH(model->arena, &groups, workload);
    }
    workloads_sort_by_key(&groups);
    VECTOR_EACH (workload, &groups)
        add_job(builder, *workload);
}

static struct cost cost_of(const struct cluster *cluster, const pb_gpu_share *share,
                           const double *request)
{
    struct cost cost = {{[COST_CPU] = request[cluster->cpu], request[cluster->memory]}};

    VECTOR_EACH (resource, &cluster->gpu_resources)
        cost.of[COST_GPU] += WHOLE_GPU * request[*resource];
    if (share != NULL && cluster->has_exact_gpu_shares)
        cost.of[COST_GPU] = (double)gpu_fraction_thousandths(share->fraction) * share->gpu_count;
    else if (share != NULL) /* KAI rounds a fraction to hundredths */
        cost.of[COST_GPU] = 10 * round(100 * share->fraction) * share->gpu_count;
    return cost;
}

struct pod_kind *cluster_add_kind(struct cluster *cluster, const pb_pod_shape *shape,
                                  double *request)
{
    struct pod_kind *kind = ARENA_NEW(cluster->arena, struct pod_kind);

    request[cluster->model->pods_resource] = 1;
    for (size_t i = 0; shape->gpu_share != NULL && i < cluster->gpu_resources.count; i++)
        request[cluster->gpu_resources.items[i]] = 0;
    *kind = (struct pod_kind){
        .index = (uint32_t)cluster->kinds.count,
        .shape = shape,
        .shape_index = NONE,
        .request = request,
        .best_effort = shape->gpu_share == NULL && vector_is_empty(cluster, request),
        .share = shape->gpu_share,
        .cost = cost_of(cluster, shape->gpu_share, request),
    };
    for (uint32_t i = 0; i < cluster->width; i++) {
        if (request[i] > 0 || i == cluster->cpu || i == cluster->memory)
            VECTOR_PUSH(cluster->arena, &kind->asked, i);
    }
    VECTOR_PUSH(cluster->arena, &cluster->kinds, kind);
    return kind;
}

const struct pod_kind *cluster_vary_kind(struct cluster *cluster, const struct pod_kind *kind,
                                         const pb_pod_shape *shape)
{
    struct pod_kind *variant = arena_copy(cluster->arena, kind, sizeof *kind);

    variant->index = (uint32_t)cluster->kinds.count;
    variant->shape = shape;
    variant->shape_index = (uint32_t)cluster->model->snapshot->n_shapes + variant->index;
    VECTOR_PUSH(cluster->arena, &cluster->kinds, variant);
    return variant;
}

static bool ignores_share(const struct builder *builder, const pb_pod *pod)
{
    const pb_snapshot *snapshot = builder->cluster->model->snapshot;

    if (!builder->rules->only_groups_share || snapshot->shapes[pod->shape]->gpu_share == NULL)
        return false;
    return PB_HAS(pod, workload) ? snapshot->workloads[pod->workload]->group == NULL
                                 : pod->standalone;
}

static const pb_pod_shape *without_share(struct arena *arena, const pb_pod_shape *shape)
{
    pb_pod_shape *copy = arena_copy(arena, shape, sizeof *shape);

    copy->gpu_share = NULL;
    return copy;
}

static const struct pod_kind *kind_of(struct builder *builder, const struct pod *pod)
{
    struct cluster *cluster = builder->cluster;
    pb_pod_shape *shape = cluster->model->snapshot->shapes[pod->spec->shape];
    const struct queue *queue =
        builder->queues_choose_nodes && pod->job != NULL ? pod->job->queue : NULL;
    const bool is_unshared = ignores_share(builder, pod->spec);
    const uint32_t key[] = {pod->spec->shape, queue != NULL ? queue->index : NONE,
                            pod->spec->revocable != 0, is_unshared};
    bool is_new;
    const uint32_t number = names_intern_bytes(&builder->kind_keys, key, sizeof key, &is_new);

    if (is_new) {
        double *request = vector_new(cluster, cluster->arena);

        /* As the pod asks: a policy's rules for requests are about quota alone. */
        for (size_t i = 0; i < shape->n_resources; i++) {
            const uint32_t resource = cluster->model->resource_at[shape->resources[i]];

            request[resource] = cluster->counted[resource] ? (double)shape->amounts[i] : 0;
        }

        struct pod_kind *kind = cluster_add_kind(
            cluster, is_unshared ? without_share(cluster->arena, shape) : shape, request);
        kind->shape_index = pod->spec->shape;
        kind->queue = queue;
        kind->revocable = pod->spec->revocable;
    }
    return cluster->kinds.items[number];
}

/* Volcano reads it only from a name with two hyphens or more. */
static int64_t ordinal_in(const char *name)
{
    const char *last = strrchr(name, '-');
    int64_t ordinal = -1;

    if (last != NULL && strchr(name, '-') != last)
        go_parse_integer(last + 1, &ordinal);
    return ordinal;
}

static enum pod_state state_of(const pb_pod *spec)
{
    if (spec->phase == PB_ENUM(POD_PHASE, SUCCEEDED))
        return POD_SUCCEEDED;
    if (spec->phase == PB_ENUM(POD_PHASE, FAILED))
        return POD_FAILED;
    if (spec->terminating)
        return POD_LEAVING;
    return PB_HAS(spec, node) || spec->phase == PB_ENUM(POD_PHASE, RUNNING) ? POD_PLACED
                                                                            : POD_PENDING;
}

static void set_up_pod(struct builder *builder, struct pod *pod)
{
    struct cluster *cluster = builder->cluster;
    const pb_pod *spec = pod->spec;

    pod->state = state_of(spec);
    pod->was_pending = pod->state == POD_PENDING;
    if (PB_HAS(spec, workload)) {
        struct workload *workload = &cluster->model->workloads.items[spec->workload];

        workload->pending_pods += pod->was_pending;
        pod->job = workload->job;
    }
    if (pod->job != NULL) {
        pod->role = role_of(builder, pod->job, spec->role);
        pod->ordinal = ordinal_in(spec->name);
        VECTOR_PUSH(cluster->arena, &pod->job->pods, pod);
    }
    pod->kind = kind_of(builder, pod);

    const bool takes_room = pod->state == POD_PLACED || pod->state == POD_LEAVING;
    struct node *node = takes_room && PB_HAS(spec, node) ? cluster->node_at[spec->node] : NULL;
    if (node != NULL && pod->kind->share != NULL)
        gpus_assign_by_id(cluster, pod, node, spec->gpu_ids, spec->n_gpu_ids);
    if (node != NULL)
        VECTOR_PUSH(cluster->arena, &node->pods, pod);
    pod->node = node;
    pod_enter(cluster, pod, 1);
}

static int compare_pods(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(struct pod *const *)left)->key, (*(struct pod *const *)right)->key);
}

static int compare_roles(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(struct role *const *)left)->name, (*(struct role *const *)right)->name);
}

static void build_pods(struct builder *builder)
{
    struct cluster *cluster = builder->cluster;
    const pb_snapshot *snapshot = cluster->model->snapshot;
    struct pod *pods = ARENA_ARRAY(cluster->arena, struct pod, snapshot->n_pods);

    VECTOR_RESERVE(cluster->arena, &cluster->pods, snapshot->n_pods);
    for (size_t i = 0; i < snapshot->n_pods; i++) {
        const pb_pod *spec = snapshot->pods[i];

        pods[i] = (struct pod){
            spec, snapshot_key(cluster->arena, snapshot, spec->namespace_, spec->name)};
        VECTOR_PUSH(cluster->arena, &cluster->pods, &pods[i]);
    }
    cluster->pod_at = pods;
    VECTOR_SORT(&cluster->pods, compare_pods, NULL);
    for (uint32_t i = 0; i < cluster->pods.count; i++) {
        cluster->pods.items[i]->index = i;
        set_up_pod(builder, cluster->pods.items[i]);
    }
    VECTOR_EACH (job, &cluster->jobs)
        VECTOR_SORT(&(*job)->roles, compare_roles, NULL);
}

struct node *cluster_find_node(const struct cluster *cluster, const char *name)
{
    const uint32_t index = names_find(&cluster->node_names, name);

    return index != NO_NAME ? &cluster->nodes.items[index] : NULL;
}

struct pod *cluster_find_pod(const struct cluster *cluster, const char *key)
{
    size_t low = 0;
    size_t high = cluster->pods.count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const int order = strcmp(cluster->pods.items[middle]->key, key);

        if (order == 0)
            return cluster->pods.items[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

int cluster_build(struct model *model, const struct cluster_rules *rules,
                  const pb_ledger_view *view, struct cluster **out, struct berth_error *err)
{
    struct arena *arena = model->arena;
    struct cluster *cluster = ARENA_NEW(arena, struct cluster);
    struct builder builder = {
        .cluster = cluster,
        .rules = rules,
        .kind_keys = {.arena = arena},
        .role_keys = {.arena = arena},
        .key = {.arena = arena},
    };

    *cluster = (struct cluster){
        .model = model,
        .arena = arena,
        .width = model->resources.list.count,
        .node_names = {.arena = arena},
        .has_exact_gpu_shares = rules->has_exact_gpu_shares,
        .gpu_keys = {.arena = arena},
    };
    if (cluster->width > CLUSTER_RESOURCE_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "snapshot: %zu resources are more than the limit of %d for placing pods",
                         cluster->width, CLUSTER_RESOURCE_LIMIT);
    describe_resources(cluster, rules);
    build_nodes(cluster);
    open_accounts(&builder);
    build_jobs(&builder);
    build_pods(&builder);
    if (view != NULL)
        cluster_apply_holds(cluster, view);
    gpus_number(cluster);
    *out = cluster;
    return BERTH_OK;
}
