/* The ledger's holds, for the common form. They speak of origins and their pods, while the model's
 * quota goes by parts; and a hold that was made before its pods existed only counts them. */
#include "base/amount.h"
#include "base/text.h"
#include "model/build.h"
#include "model/gpus.h"
#include "model/lowering.h"

#define ADMIT PB_ENUM(HOLD_KIND, ADMIT)
#define PREEMPT PB_ENUM(HOLD_KIND, PREEMPT)
#define FAILED PB_ENUM(HOLD_KIND, FAILED)

static struct origin *origin_of(const struct lowering *lowering, const pb_hold *hold)
{
    const uint32_t number = names_find(&lowering->origin_keys, hold->workload);
    struct origin *origin = number != NO_NAME ? lowering->form->origins.items[number] : NULL;

    return origin != NULL && text_equal(origin->spec->uid, hold->uid) ? origin : NULL;
}

/* NONE if the snapshot does not have it. */
static uint32_t find_pod(const struct lowering *lowering, const char *key, const char *uid)
{
    const uint32_t index = names_find(&lowering->pod_keys, key);

    if (index == NO_NAME ||
        (uid[0] != '\0' && !text_equal(lowering->source->pods[index]->uid, uid)))
        return NONE;
    return index;
}

static pb_hold *copy_hold(struct arena *arena, const pb_hold *original)
{
    pb_hold *hold = arena_copy(arena, original, sizeof *hold);

    hold->pod_sets = ARENA_ARRAY(arena, pb_pod_set_grant *, hold->n_pod_sets);
    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        const pb_pod_set_grant *given = original->pod_sets[i];
        pb_pod_set_grant *grant = arena_copy(arena, given, sizeof *grant);

        grant->placements = ARENA_ARRAY(arena, pb_placement *, grant->n_placements);
        for (size_t k = 0; k < grant->n_placements; k++)
            grant->placements[k] = arena_copy(arena, given->placements[k], sizeof(pb_placement));
        hold->pod_sets[i] = grant;
    }
    hold->victims = ARENA_ARRAY(arena, pb_victim *, hold->n_victims);
    for (size_t i = 0; i < hold->n_victims; i++)
        hold->victims[i] = arena_copy(arena, original->victims[i], sizeof(pb_victim));
    return hold;
}

static bool is_group(const struct origin *origin)
{
    return origin != NULL && origin->spec->group != NULL && origin->spec->group->wrapper == NULL;
}

static bool lives_on(const struct lowering *lowering, const pb_pod *pod, const char *node)
{
    return PB_HAS(pod, node) && !pod->terminating && !pod_has_finished(pod) &&
           text_equal(lowering->source->nodes[pod->node]->name, node);
}

/* The first of the origin's pods in the role that is at the place, or is pending if that is NULL,
 * and that has not been counted. NONE if there is none. */
static uint32_t count_off(const struct lowering *lowering, const struct origin *origin,
                          const char *role, const pb_placement *place, bool *is_counted)
{
    for (size_t i = 0; origin != NULL && i < origin->pods.count; i++) {
        const pb_pod *pod = lowering->source->pods[origin->pods.items[i]];
        if (is_counted[i] || !text_equal(pod->role, role))
            continue;

        if (place == NULL
                ? pod_spec_is_pending(pod)
                : lives_on(lowering, pod, place->node) && pod_spec_is_on_gpus_of(pod, place)) {
            is_counted[i] = true;
            return origin->pods.items[i];
        }
    }
    return NONE;
}

/* Pods that are on the node need no room held. The rest are pending ones, or do not exist yet. */
static void name_pods(const struct lowering *lowering, const struct origin *origin,
                      const char *role, pb_placement *placement, bool *is_counted)
{
    VECTOR(char *) keys = {0};

    for (uint32_t i = 0; i < placement->count && i < MODEL_PLACEMENT_LIMIT; i++) {
        if (count_off(lowering, origin, role, placement, is_counted) != NONE)
            continue;

        const uint32_t pending = count_off(lowering, origin, role, NULL, is_counted);
        VECTOR_PUSH(lowering->arena, &keys,
                    pb_string(pending != NONE ? names_text(&lowering->pod_keys, pending) : ""));
    }
    placement->pods = keys.items;
    placement->n_pods = keys.count;
}

/* For each held pod that the snapshot shows neither pending nor on its node, its placement. */
struct absentees {
    VECTOR_OF(const pb_placement *);
};

static void mark_held(struct lowering *lowering, const pb_placement *placement,
                      struct absentees *absentees)
{
    const uint32_t node = names_find(&lowering->node_names, placement->node);

    for (size_t i = 0; i < placement->n_pods; i++) {
        const uint32_t pod = find_pod(lowering, placement->pods[i],
                                      i < placement->n_pod_uids ? placement->pod_uids[i] : "");

        if (pod != NONE && pod_spec_is_pending(lowering->source->pods[pod])) {
            lowering->marks[pod] = MARK_HELD;
            lowering->held_on[pod] = node != NO_NAME ? node : NONE;
        } else if (pod == NONE ||
                   !lives_on(lowering, lowering->source->pods[pod], placement->node)) {
            VECTOR_PUSH(lowering->arena, absentees, placement);
        }
    }
}

/* Adds a pod like those of the placement, and its shape. Returns its index. */
static uint32_t add_stand_in(struct lowering *lowering, const pb_placement *placement)
{
    const pb_snapshot *source = lowering->source;
    const uint32_t node = names_find(&lowering->node_names, placement->node);
    pb_pod_shape *shape = PB_NEW(lowering->arena, pod_shape);
    pb_pod *pod = PB_NEW(lowering->arena, pod);

    shape->resources = ARENA_ARRAY(lowering->arena, uint32_t, placement->n_requests);
    shape->amounts = ARENA_ARRAY(lowering->arena, int64_t, placement->n_requests);
    for (size_t i = 0; i < placement->n_requests; i++) {
        for (uint32_t resource = 0; resource < source->n_resources; resource++) {
            if (!text_equal(source->resources[resource], placement->requests[i]->resource))
                continue;
            shape->resources[shape->n_resources++] = resource;
            shape->amounts[shape->n_amounts++] = amount_max(0, placement->requests[i]->amount);
        }
    }
    if (check_gpu_share(placement->gpu_share, &(struct berth_error){0}) == BERTH_OK)
        shape->gpu_share = placement->gpu_share;
    if (node != NO_NAME)
        PB_SET(pod, node, node);
    pod->shape = (uint32_t)lowering->shapes.count;
    VECTOR_PUSH(lowering->arena, &lowering->shapes, shape);
    VECTOR_PUSH(lowering->arena, &lowering->pods, pod);
    return (uint32_t)lowering->pods.count - 1;
}

/* Pods that are there count as running, so the hold keeps quota for the others alone. If its queue
 * has gone it keeps all, as nothing says what a pod takes of it. */
static void charge_only(struct lowering *lowering, pb_hold *hold, const struct absentees *absentees)
{
    const pb_snapshot *source = lowering->source;
    const uint32_t queue = names_find(&lowering->queue_names, hold->queue);
    struct indexes stand_ins = {0};

    if (queue == NO_NAME)
        return;
    VECTOR_EACH (placement, absentees)
        VECTOR_PUSH(lowering->arena, &stand_ins, add_stand_in(lowering, *placement));

    const pb_admission *admission =
        lowering_admission(lowering, &stand_ins, lowering->queue_at.items[queue]);
    lowering->pods.count -= stand_ins.count;
    lowering->shapes.count -= stand_ins.count;

    hold->n_usage = admission->n_amounts;
    hold->usage = ARENA_ARRAY(lowering->arena, pb_usage *, hold->n_usage);
    for (size_t i = 0; i < hold->n_usage; i++) {
        hold->usage[i] = PB_NEW(lowering->arena, usage);
        hold->usage[i]->flavor = source->flavors[admission->flavors[i]]->name;
        hold->usage[i]->resource = source->resources[admission->resources[i]];
        hold->usage[i]->amount = admission->amounts[i];
    }
}

static void read_admission(struct lowering *lowering, struct origin *origin, pb_hold *hold)
{
    bool *is_counted = ARENA_ARRAY(lowering->arena, bool, origin != NULL ? origin->pods.count : 0);
    struct absentees absentees = {0};
    bool has_placements = false;

    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = hold->pod_sets[i];

        for (size_t k = 0; k < grant->n_placements; k++) {
            if (grant->placements[k]->n_pods == 0)
                name_pods(lowering, origin, grant->name, grant->placements[k], is_counted);
            mark_held(lowering, grant->placements[k], &absentees);
            has_placements = true;
        }
    }

    const bool goes_by_pods = origin != NULL ? is_group(origin) : hold->partly_started;
    if (goes_by_pods && has_placements && hold->n_usage > 0)
        charge_only(lowering, hold, &absentees);
    if (!is_group(origin))
        return;

    /* Of a group it holds some pods, whatever the others do. */
    hold->workload = pb_string("");
    origin->has_live_grant = true;
    if (!has_placements)
        origin->standstill = STANDSTILL_HELD;
}

static void mark_victims(struct lowering *lowering, const pb_hold *hold)
{
    for (size_t i = 0; i < hold->n_victims; i++) {
        const uint32_t pod = find_pod(lowering, hold->victims[i]->pod, hold->victims[i]->pod_uid);

        if (pod != NONE && !pod_spec_is_pending(lowering->source->pods[pod]))
            lowering->marks[pod] = MARK_VICTIM;
    }
}

void lowering_read_holds(struct lowering *lowering, const pb_ledger_view *view)
{
    const pb_snapshot *source = lowering->source;
    pb_ledger_view *lowered = PB_NEW(lowering->arena, ledger_view);

    lowering->form->view = lowered;
    if (view == NULL)
        return;
    for (size_t i = 0; i < source->n_pods && view->n_holds > 0; i++)
        names_intern(&lowering->pod_keys,
                     lowering_key(lowering, source->pods[i]->namespace_, source->pods[i]->name),
                     NULL);
    for (size_t i = 0; i < source->n_nodes && view->n_holds > 0; i++)
        names_intern(&lowering->node_names, source->nodes[i]->name, NULL);

    *lowered = *view;
    lowered->holds = ARENA_ARRAY(lowering->arena, pb_hold *, view->n_holds);
    for (size_t i = 0; i < view->n_holds; i++) {
        pb_hold *hold = copy_hold(lowering->arena, view->holds[i]);

        lowered->holds[i] = hold;
        if (hold->kind == ADMIT)
            read_admission(lowering, origin_of(lowering, hold), hold);
        if (hold->kind == PREEMPT)
            mark_victims(lowering, hold);
    }
}

static char *key_of_part(const struct lowering *lowering, uint32_t part)
{
    const pb_workload *workload = lowering->workloads.items[part];

    return pb_string(lowering_key(lowering, workload->namespace_, workload->name));
}

/* The pods of a whole victim say nothing of its quota: they can outlast it, into its next run. */
static void refer_to_victims_parts(const struct lowering *lowering, pb_hold *hold)
{
    for (size_t i = 0; i < hold->n_victims; i++) {
        pb_victim *victim = hold->victims[i];
        if (victim->pod[0] == '\0')
            continue;

        const uint32_t pod = find_pod(lowering, victim->pod, victim->pod_uid);
        const uint32_t part = pod != NONE ? lowering->part_of[pod] : NONE;
        const bool is_of_group = part != NONE && is_group(lowering->form->parts.items[part].origin);

        victim->workload = is_of_group ? key_of_part(lowering, part) : pb_string("");
    }
}

/* NONE if it has none. */
static uint32_t first_pending_part(const struct lowering *lowering, const struct origin *origin)
{
    for (size_t i = 0; origin != NULL && i < origin->parts.count; i++) {
        if (part_is_pending(&lowering->form->parts.items[origin->parts.items[i]]))
            return origin->parts.items[i];
    }
    return NONE;
}

/* Has the placement name all pods of the pending part that are in the role, or their pattern. */
static void name_all_in_role(const struct lowering *lowering, uint32_t part, const char *role,
                             pb_placement *placement)
{
    const struct indexes *sets = lowering->form->parts.items[part].sets;
    VECTOR(char *) keys = {0};

    for (size_t i = 0; sets != NULL && i < lowering->workloads.items[part]->n_pod_sets; i++) {
        VECTOR_EACH (index, &sets[i]) {
            const pb_pod *pod = lowering->pods.items[*index];

            if (text_equal(pod->role, role))
                VECTOR_PUSH(lowering->arena, &keys,
                            pb_string(lowering_key(lowering, pod->namespace_, pod->name)));
        }
    }
    placement->pods = keys.items;
    placement->n_pods = keys.count;
}

/* It is the nodes that have failed, not the flavors. */
static void blame_nodes(const struct lowering *lowering, uint32_t part, pb_hold *hold)
{
    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        pb_pod_set_grant *grant = hold->pod_sets[i];

        for (size_t k = 0; k < grant->n_placements; k++) {
            grant->n_flavors = 0;
            if (grant->placements[k]->n_pods == 0)
                name_all_in_role(lowering, part, grant->name, grant->placements[k]);
        }
    }
}

void lowering_finish_holds(struct lowering *lowering)
{
    for (size_t i = 0; i < lowering->form->view->n_holds; i++) {
        pb_hold *hold = lowering->form->view->holds[i];
        struct origin *origin = origin_of(lowering, hold);
        const uint32_t pending = first_pending_part(lowering, origin);

        refer_to_victims_parts(lowering, hold);
        if (hold->kind == PREEMPT && hold->n_pod_sets == 0)
            hold->queue = pb_string(""); /* only victims are left, so it promises nothing */
        if (hold->kind == ADMIT || pending == NONE || hold->n_pod_sets == 0)
            continue;
        if (hold->kind == FAILED)
            blame_nodes(lowering, pending, hold);
        else
            origin->promise = hold; /* the latest */
        hold->workload = key_of_part(lowering, pending);
        if (hold->queue[0] == '\0')
            hold->queue = pb_string(COMMON_NO_QUEUE);
    }
}
