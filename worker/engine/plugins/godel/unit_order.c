/* Gödel compares sizes only between two lone pods, and ages otherwise. That can go in a circle: a
 * small old pod before a group, the group before a large young pod, and that before the small one.
 *
 * berth's fixed rule: among units that tie before size, put all in order of age; then let the lone
 * pods change places among themselves, the largest taking the earliest. Wherever Gödel's comparison
 * is consistent, this is its order. */
#include "engine/plugins/godel/unit_order.h"

#include "engine/session.h"

struct unit_order {
    bool fcfs;
    int64_t *slot_ms; /* by workload: the time whose place it takes */
};

static bool is_lone_pod(const pb_workload *unit)
{
    return unit->group != NULL && unit->group->lone_pod;
}

/* A unit with no time of creation is created now, after all others. */
static int64_t created_ms(const pb_workload *unit)
{
    return unit->created_ms != 0 ? unit->created_ms : INT64_MAX;
}

static int compare_before_size(const pb_workload *a, const pb_workload *b, bool fcfs)
{
    if (a->debug_priority != b->debug_priority)
        return COMPARE(b->debug_priority, a->debug_priority);
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    return fcfs ? COMPARE(created_ms(a), created_ms(b)) : 0;
}

static int larger_first(const pb_workload *a, const pb_workload *b)
{
    if (!is_lone_pod(a) || !is_lone_pod(b))
        return 0;
    if (a->group->size_cpu != b->group->size_cpu)
        return COMPARE(b->group->size_cpu, a->group->size_cpu);
    return COMPARE(b->group->size_memory, a->group->size_memory);
}

int unit_compare(const pb_workload *a, const pb_workload *b, bool fcfs)
{
    int order = compare_before_size(a, b, fcfs);

    if (order == 0)
        order = larger_first(a, b);
    return order != 0 ? order : COMPARE(created_ms(a), created_ms(b));
}

/* Among lone pods alone, the comparison is transitive. */
static int compare_pods_by_size(const void *left, const void *right, void *state)
{
    const struct workload *a = *(struct workload *const *)left;
    const struct workload *b = *(struct workload *const *)right;
    const int order = unit_compare(a->spec, b->spec, ((const struct unit_order *)state)->fcfs);

    return order != 0 ? order : strcmp(a->key, b->key);
}

static int compare_pods_by_age(const void *left, const void *right, void *state)
{
    const pb_workload *a = (*(struct workload *const *)left)->spec;
    const pb_workload *b = (*(struct workload *const *)right)->spec;
    const int order = compare_before_size(a, b, ((const struct unit_order *)state)->fcfs);

    return order != 0 ? order : COMPARE(created_ms(a), created_ms(b));
}

static void *open_order(struct session *session, bool fcfs)
{
    struct unit_order *order = ARENA_NEW(session->arena, struct unit_order);
    struct workload_list by_size = {0};
    struct workload_list by_age = {0};

    order->fcfs = fcfs;
    order->slot_ms = ARENA_ARRAY(session->arena, int64_t, session->model->workloads.count);
    VECTOR_EACH (workload, &session->model->workloads) {
        order->slot_ms[workload->index] = created_ms(workload->spec);
        if (is_lone_pod(workload->spec) && workload->job != NULL && workload->pending_pods > 0) {
            VECTOR_PUSH(session->arena, &by_size, workload);
            VECTOR_PUSH(session->arena, &by_age, workload);
        }
    }
    VECTOR_SORT(&by_size, compare_pods_by_size, order);
    VECTOR_SORT(&by_age, compare_pods_by_age, order);
    for (size_t i = 0; i < by_size.count; i++)
        order->slot_ms[by_size.items[i]->index] = created_ms(by_age.items[i]->spec);
    return order;
}

static int compare_units(void *state, const void *left, const void *right)
{
    const struct unit_order *order = state;
    const struct workload *a = left;
    const struct workload *b = right;
    const int first = compare_before_size(a->spec, b->spec, order->fcfs);

    if (first != 0)
        return first;
    if (order->slot_ms[a->index] != order->slot_ms[b->index])
        return COMPARE(order->slot_ms[a->index], order->slot_ms[b->index]);
    if (is_lone_pod(a->spec) != is_lone_pod(b->spec))
        return COMPARE(is_lone_pod(a->spec), is_lone_pod(b->spec));
    return unit_compare(a->spec, b->spec, order->fcfs);
}

static void *open_default(struct session *session, const struct setup *setup)
{
    (void)setup;
    return open_order(session, false);
}

static void *open_fcfs(struct session *session, const struct setup *setup)
{
    (void)setup;
    return open_order(session, true);
}

const struct plugin plugin_default_unit_order = {
    .name = "DefaultUnitQueueSort",
    .summary = "debug priority, priority, size of lone pods, age",
    .open = open_default,
    .answers[ASK_WORKLOAD_ORDER].order = compare_units,
};

const struct plugin plugin_fcfs = {
    .name = "FCFS",
    .summary = "debug priority, priority, age, size of lone pods",
    .open = open_fcfs,
    .answers[ASK_WORKLOAD_ORDER].order = compare_units,
};
