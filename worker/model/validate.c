/* A snapshot may come from any producer, so every rule of snapshot.proto is checked here. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "model/build.h"
#include "model/checker.h"
#include "model/prefetch.h"

int check_index(const char *field, uint32_t index, size_t count, struct berth_error *err)
{
    REQUIRE(index < count, "%s: the index %" PRIu32 " is outside its table of %zu", field, index,
            count);
    return BERTH_OK;
}

int check_amount(const char *field, int64_t amount, struct berth_error *err)
{
    REQUIRE(amount >= 0, "%s: %" PRId64 " is negative", field, amount);
    return BERTH_OK;
}

int check_enum(const char *field, const ProtobufCEnumDescriptor *type, int value,
               struct berth_error *err)
{
    REQUIRE(protobuf_c_enum_descriptor_get_value(type, value) != NULL, "%s: %d is no %s", field,
            value, type->short_name);
    return BERTH_OK;
}

bool checker_first_sees(struct checker *checker, size_t scope, const char *name)
{
    bool is_new;

    checker->key.length = 0;
    text_add_bytes(&checker->key, &scope, sizeof scope);
    text_add(&checker->key, name);
    names_intern_bytes(&checker->seen, checker->key.bytes, checker->key.length, &is_new);
    return is_new;
}

int check_name(struct checker *checker, size_t scope, const char *name, struct berth_error *err)
{
    REQUIRE(name[0] != '\0', "the name is empty");
    REQUIRE(checker_first_sees(checker, scope, name), "the name \"%s\" is there twice", name);
    return BERTH_OK;
}

static int check_queue_index(const pb_snapshot *snapshot, const char *field, uint32_t index,
                             struct berth_error *err)
{
    TRY(check_index(field, index, snapshot->n_queues, err));
    REQUIRE(!snapshot->queues[index]->cohort, "%s: \"%s\" is a cohort", field,
            snapshot->queues[index]->name);
    REQUIRE(!queue_is_for_groups(snapshot->queues[index]), "%s: \"%s\" is a queue for groups",
            field, snapshot->queues[index]->name);
    return BERTH_OK;
}

/* Stamps the indexes; none may have been stamped since `since`. */
static int check_distinct(const struct checker *checker, const char *field, const uint32_t *indexes,
                          size_t count, size_t *stamps, size_t table_size, size_t since,
                          struct berth_error *err)
{
    for (size_t i = 0; i < count; i++) {
        TRY(check_index(field, indexes[i], table_size, err));
        REQUIRE(stamps[indexes[i]] < since, "%s: the index %" PRIu32 " is there twice", field,
                indexes[i]);
        stamps[indexes[i]] = checker->stamp;
    }
    return BERTH_OK;
}

int check_resources(struct checker *checker, const char *field, const uint32_t *resources,
                    const int64_t *amounts, size_t count, struct berth_error *err)
{
    checker->stamp++;
    TRY(check_distinct(checker, field, resources, count, checker->resource_stamps,
                       checker->snapshot->n_resources, checker->stamp, err));
    for (size_t i = 0; i < count; i++)
        TRY(check_amount(field, amounts[i], err));
    return BERTH_OK;
}

int check_taints(const char *field, pb_taint *const *taints, size_t count, struct berth_error *err)
{
    for (size_t i = 0; i < count; i++)
        TRY(check_enum(field, PB_DESCRIPTOR(taint_effect), (int)taints[i]->effect, err));
    return BERTH_OK;
}

int check_selector(const char *field, const pb_selector *selector, struct berth_error *err)
{
    for (size_t i = 0; selector != NULL && i < selector->n_requirements; i++) {
        const pb_requirement *requirement = selector->requirements[i];

        TRY(check_enum(field, PB_DESCRIPTOR(operator), (int)requirement->operator_, err));
        REQUIRE(requirement->operator_ != PB_ENUM(OPERATOR, UNSPECIFIED),
                "%s: the requirement on \"%s\" has no operator", field, requirement->key);
    }
    return BERTH_OK;
}

static int check_tolerations(pb_toleration *const *tolerations, size_t count,
                             struct berth_error *err)
{
    for (size_t i = 0; i < count; i++)
        TRY(check_enum("tolerations", PB_DESCRIPTOR(taint_effect), (int)tolerations[i]->effect,
                       err));
    return BERTH_OK;
}

static int check_resource(struct checker *checker, size_t at, struct berth_error *err)
{
    return check_name(checker, 0, checker->snapshot->resources[at], err);
}

static int check_flavor(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_flavor *flavor = checker->snapshot->flavors[at];

    TRY(check_name(checker, 0, flavor->name, err));
    TRY(check_taints("node_taints", flavor->node_taints, flavor->n_node_taints, err));
    return check_tolerations(flavor->tolerations, flavor->n_tolerations, err);
}

/* The group's flavors and resources carry the current stamp. */
static int check_quota(struct checker *checker, const pb_quota *quota, struct berth_error *err)
{
    const pb_snapshot *snapshot = checker->snapshot;
    const size_t pair[] = {checker->stamp, quota->flavor, quota->resource};
    bool is_new;

    TRY(check_index("quotas.flavor", quota->flavor, snapshot->n_flavors, err));
    TRY(check_index("quotas.resource", quota->resource, snapshot->n_resources, err));

    const char *flavor = snapshot->flavors[quota->flavor]->name;
    const char *resource = snapshot->resources[quota->resource];
    REQUIRE(checker->flavor_stamps[quota->flavor] == checker->stamp &&
                checker->resource_stamps[quota->resource] == checker->stamp,
            "quotas: %s in %s is outside its group", resource, flavor);
    names_intern_bytes(&checker->seen, pair, sizeof pair, &is_new);
    REQUIRE(is_new, "quotas: %s in %s is there twice", resource, flavor);

    TRY(check_amount("quotas.nominal", quota->nominal, err));
    if (PB_HAS(quota, borrowing_limit))
        TRY(check_amount("quotas.borrowing_limit", quota->borrowing_limit, err));
    if (PB_HAS(quota, lending_limit))
        TRY(check_amount("quotas.lending_limit", quota->lending_limit, err));
    return BERTH_OK;
}

static int check_groups(struct checker *checker, const pb_queue *queue, struct berth_error *err)
{
    const pb_snapshot *snapshot = checker->snapshot;
    const size_t first_stamp = checker->stamp + 1;

    for (size_t i = 0; i < queue->n_resource_groups; i++) {
        const pb_resource_group *group = queue->resource_groups[i];

        checker->stamp++;
        TRY(check_distinct(checker, "resource_groups.resources", group->resources,
                           group->n_resources, checker->resource_stamps, snapshot->n_resources,
                           first_stamp, err));
        TRY(check_distinct(checker, "resource_groups.flavors", group->flavors, group->n_flavors,
                           checker->flavor_stamps, snapshot->n_flavors, first_stamp, err));
        for (size_t k = 0; k < group->n_quotas; k++)
            TRY(check_quota(checker, group->quotas[k], err));
    }
    return BERTH_OK;
}

static int check_ancestors(const pb_snapshot *snapshot, const pb_queue *queue,
                           struct berth_error *err)
{
    const pb_queue *node = queue;

    for (int depth = 0; PB_HAS(node, parent); depth++) {
        TRY(check_index("parent", node->parent, snapshot->n_queues, err));
        node = snapshot->queues[node->parent];
        if (queue_is_for_groups(queue))
            REQUIRE(queue_sort_of(node) == queue_sort_of(queue), "parent: \"%s\" has no %s",
                    node->name, queue->terms != NULL ? "terms" : "allotment");
        else
            REQUIRE(node->cohort, "parent: \"%s\" is no cohort", node->name);
        REQUIRE(node != queue, "parent: \"%s\" is its own ancestor", queue->name);
        REQUIRE(depth < MODEL_DEPTH_LIMIT,
                "parent: the cohorts above \"%s\" form a cycle, or pass the limit of %d levels",
                queue->name, MODEL_DEPTH_LIMIT);
    }
    return BERTH_OK;
}

static int check_queue(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_queue *queue = checker->snapshot->queues[at];
    const ProtobufCEnumDescriptor *preemption = PB_DESCRIPTOR(preemption);

    TRY(check_name(checker, queue_sort_of(queue), queue->name, err));
    if (queue->allotment != NULL)
        TRY(check_allotment(checker, queue, err));
    if (queue->terms != NULL)
        TRY(check_terms(queue, err));
    TRY(check_ancestors(checker->snapshot, queue, err));
    TRY(check_groups(checker, queue, err));
    REQUIRE(!PB_HAS(queue, weight) || (isfinite(queue->weight) && queue->weight >= 0),
            "weight: it must be finite, and 0 or more");
    TRY(check_selector("namespace_selector", queue->namespace_selector, err));

    TRY(check_enum("preempt_within_queue", preemption, (int)queue->preempt_within_queue, err));
    TRY(check_enum("reclaim_within_cohort", preemption, (int)queue->reclaim_within_cohort, err));
    REQUIRE(queue->preempt_within_queue != PB_ENUM(PREEMPTION, ANY),
            "preempt_within_queue: PREEMPTION_ANY is not allowed here");
    REQUIRE(queue->reclaim_within_cohort != PB_ENUM(PREEMPTION, LOWER_OR_NEWER_EQUAL_PRIORITY),
            "reclaim_within_cohort: PREEMPTION_LOWER_OR_NEWER_EQUAL_PRIORITY is not allowed here");
    return BERTH_OK;
}

static int check_namespace(struct checker *checker, size_t at, struct berth_error *err)
{
    return check_name(checker, 0, checker->snapshot->namespaces[at]->name, err);
}

static int check_local_queue(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_snapshot *snapshot = checker->snapshot;
    const pb_local_queue *local = snapshot->local_queues[at];

    TRY(check_index("namespace", local->namespace_, snapshot->n_namespaces, err));
    TRY(check_name(checker, local->namespace_, local->name, err));
    return local->missing ? BERTH_OK : check_queue_index(snapshot, "queue", local->queue, err);
}

static int check_shape(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_pod_shape *shape = checker->snapshot->shapes[at];

    REQUIRE(shape->n_resources == shape->n_amounts, "resources and amounts differ in length");
    TRY(check_resources(checker, "resources", shape->resources, shape->amounts, shape->n_amounts,
                        err));
    TRY(check_placement_rules(checker, shape, err));
    for (size_t i = 0; i < shape->n_node_affinity; i++)
        TRY(check_selector("node_affinity", shape->node_affinity[i], err));
    return check_tolerations(shape->tolerations, shape->n_tolerations, err);
}

static int check_pod_sets(const pb_snapshot *snapshot, const pb_workload *workload,
                          struct berth_error *err)
{
    size_t elastic = 0;

    REQUIRE(workload->n_pod_sets > 0 || workload->admission != NULL || workload->problem[0] != '\0',
            "pod_sets: a pending workload needs at least one");
    REQUIRE(workload->n_pod_sets <= MODEL_POD_SET_LIMIT, "pod_sets: more than the limit of %d",
            MODEL_POD_SET_LIMIT);
    for (size_t i = 0; i < workload->n_pod_sets; i++) {
        const pb_pod_set *set = workload->pod_sets[i];

        TRY(check_index("pod_sets.shape", set->shape, snapshot->n_shapes, err));
        if (PB_HAS(set, labels))
            TRY(check_index("pod_sets.labels", set->labels, snapshot->n_label_sets, err));
        REQUIRE(set->count <= INT32_MAX, "pod_sets.count: %" PRIu32 " is too large", set->count);
        for (size_t earlier = 0; earlier < i; earlier++)
            REQUIRE(!text_equal(workload->pod_sets[earlier]->name, set->name),
                    "pod_sets: the name \"%s\" is there twice", set->name);
        elastic += PB_HAS(set, min_count);
    }
    REQUIRE(elastic <= 1, "pod_sets: more than one has a min_count");
    return BERTH_OK;
}

static int check_admission(const pb_snapshot *snapshot, const pb_admission *admission,
                           struct berth_error *err)
{
    TRY(check_queue_index(snapshot, "admission.queue", admission->queue, err));
    REQUIRE(admission->n_flavors == admission->n_amounts &&
                admission->n_resources == admission->n_amounts,
            "admission: flavors, resources and amounts differ in length");
    for (size_t i = 0; i < admission->n_amounts; i++) {
        TRY(check_index("admission.flavors", admission->flavors[i], snapshot->n_flavors, err));
        TRY(check_index("admission.resources", admission->resources[i], snapshot->n_resources,
                        err));
        TRY(check_amount("admission.amounts", admission->amounts[i], err));
    }
    return BERTH_OK;
}

static int check_workload(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_snapshot *snapshot = checker->snapshot;
    const pb_workload *workload = snapshot->workloads[at];

    prefetch_specs(snapshot, at);
    REQUIRE(workload->name[0] != '\0', "the name is empty");
    TRY(check_index("namespace", workload->namespace_, snapshot->n_namespaces, err));
    if (workload->group != NULL)
        return check_group(checker, at, err);
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE)
        TRY(check_queue_index(snapshot, "queue", workload->queue, err));
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE)
        TRY(check_index("local_queue", workload->local_queue, snapshot->n_local_queues, err));
    if (workload->admission != NULL)
        TRY(check_admission(snapshot, workload->admission, err));
    return check_pod_sets(snapshot, workload, err);
}

static int check_tables(struct checker *checker, struct berth_error *err)
{
    const pb_snapshot *snapshot = checker->snapshot;
    const struct {
        const char *name;
        size_t count;
        entry_check *check;
    } tables[] = {
        {"resources", snapshot->n_resources, check_resource},
        {"flavors", snapshot->n_flavors, check_flavor},
        {"queues", snapshot->n_queues, check_queue},
        {"namespaces", snapshot->n_namespaces, check_namespace},
        {"local_queues", snapshot->n_local_queues, check_local_queue},
        {"shapes", snapshot->n_shapes, check_shape},
        {"workloads", snapshot->n_workloads, check_workload},
        {"nodes", snapshot->n_nodes, check_node},
        {"label_sets", snapshot->n_label_sets, check_label_set},
        {"pods", snapshot->n_pods, check_pod},
        {"disruption_budgets", snapshot->n_disruption_budgets, check_disruption_budget},
        {"namespace_quotas", snapshot->n_namespace_quotas, check_namespace_quota},
    };

    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        checker->seen = (struct names){.arena = checker->arena};
        for (size_t at = 0; at < tables[table].count; at++) {
            if (tables[table].check(checker, at, err) != BERTH_OK) {
                error_prefix(err, "snapshot: %s[%zu]", tables[table].name, at);
                return BERTH_INVALID_ARGUMENT;
            }
        }
    }
    return BERTH_OK;
}

int snapshot_validate(struct arena *arena, const pb_snapshot *snapshot, struct berth_error *err)
{
    const struct arena_mark mark = arena_mark(arena);
    struct checker checker = {
        .snapshot = snapshot,
        .arena = arena,
        .key = {.arena = arena},
        .resource_stamps = ARENA_ARRAY(arena, size_t, snapshot->n_resources),
        .flavor_stamps = ARENA_ARRAY(arena, size_t, snapshot->n_flavors),
    };
    const int status = check_tables(&checker, err);

    arena_rewind(arena, mark);
    return status;
}
