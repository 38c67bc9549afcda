/* The ledger's holds, for the common form. They speak of origins and their pods, while the model's
 * quota goes by parts; and a hold that was made before its pods existed only counts them. */
#include "base/text.h"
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

    if (index == NO_NAME || (uid[0] != '\0' && !text_equal(lowering->source->pods[index]->uid, uid)))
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

/* The first of the origin's pods in the role that is on the node, or is pending if node is NULL,
 * and that has not been counted. NONE if there is none. */
static uint32_t count_off(const struct lowering *lowering, const struct origin *origin,
                          const char *role, const char *node, bool *is_counted)
{
    for (size_t i = 0; origin != NULL && i < origin->pods.count; i++) {
        const pb_pod *pod = lowering->source->pods[origin->pods.items[i]];
        const bool is_there = node == NULL
                                  ? pod_spec_is_pending(pod)
                                  : PB_HAS(pod, node) && !pod->terminating &&
                                        text_equal(lowering->source->nodes[pod->node]->name, node);

        if (!is_counted[i] && is_there && text_equal(pod->role, role)) {
            is_counted[i] = true;
            return origin->pods.items[i];
        }
    }
    return NONE;
}

/* Pods that are on the node need no room held. The rest are pending ones, or do not exist yet. */
static void name_pods(const struct lowering *lowering, const struct origin *origin, const char *role,
                      pb_placement *placement, bool *is_counted)
{
    VECTOR(char *) keys = {0};

    for (uint32_t i = 0; i < placement->count && i < MODEL_PLACEMENT_LIMIT; i++) {
        if (count_off(lowering, origin, role, placement->node, is_counted) != NONE)
            continue;

        const uint32_t pending = count_off(lowering, origin, role, NULL, is_counted);
        VECTOR_PUSH(lowering->arena, &keys,
                    pb_string(pending != NONE ? names_text(&lowering->pod_keys, pending) : ""));
    }
    placement->pods = keys.items;
    placement->n_pods = keys.count;
}

/* Returns whether the snapshot has all its pods, and none of them is on its way out. */
static bool mark_held(struct lowering *lowering, const pb_placement *placement)
{
    const uint32_t node = names_find(&lowering->node_names, placement->node);
    bool has_all = true;

    for (size_t i = 0; i < placement->n_pods; i++) {
        const uint32_t pod = find_pod(lowering, placement->pods[i],
                                      i < placement->n_pod_uids ? placement->pod_uids[i] : "");

        has_all &= pod != NONE && !lowering->source->pods[pod]->terminating;
        if (pod != NONE && pod_spec_is_pending(lowering->source->pods[pod])) {
            lowering->marks[pod] = MARK_HELD;
            lowering->held_on[pod] = node != NO_NAME ? node : NONE;
        }
    }
    return has_all;
}

static void read_admission(struct lowering *lowering, struct origin *origin, pb_hold *hold)
{
    bool *is_counted = ARENA_ARRAY(lowering->arena, bool, origin != NULL ? origin->pods.count : 0);
    bool has_placements = false;
    bool has_all_pods = true;

    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = hold->pod_sets[i];

        for (size_t k = 0; k < grant->n_placements; k++) {
            if (grant->placements[k]->n_pods == 0)
                name_pods(lowering, origin, grant->name, grant->placements[k], is_counted);
            has_all_pods &= mark_held(lowering, grant->placements[k]);
            has_placements = true;
        }
    }
    if (origin == NULL || origin->spec->group == NULL || origin->spec->group->wrapper != NULL)
        return;

    /* Of a group it holds some pods, whatever the others do. They count as running, so the hold
     * need keep its quota only if some are not there to be counted. */
    hold->workload = pb_string("");
    if (!has_placements)
        origin->standstill = STANDSTILL_HELD;
    else if (has_all_pods)
        hold->n_usage = 0;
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

static void refer_to_victims_parts(const struct lowering *lowering, pb_hold *hold)
{
    for (size_t i = 0; i < hold->n_victims; i++) {
        pb_victim *victim = hold->victims[i];
        if (victim->pod[0] == '\0')
            continue;

        const uint32_t pod = find_pod(lowering, victim->pod, victim->pod_uid);
        const uint32_t part = pod != NONE ? lowering->part_of[pod] : NONE;
        victim->workload = part != NONE ? key_of_part(lowering, part) : pb_string("");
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

/* It is the nodes that have failed, not the flavors. */
static void blame_nodes(const struct lowering *lowering, const struct origin *origin, pb_hold *hold)
{
    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        pb_pod_set_grant *grant = hold->pod_sets[i];

        for (size_t k = 0; k < grant->n_placements; k++) {
            pb_placement *placement = grant->placements[k];

            grant->n_flavors = 0;
            if (placement->n_pods == 0) {
                char *pattern = arena_printf(lowering->arena, "%s/%s", origin->key, grant->name);

                placement->pods = arena_copy(lowering->arena, &pattern, sizeof pattern);
                placement->n_pods = 1;
            }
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
        if (hold->kind == ADMIT || pending == NONE)
            continue;
        if (hold->kind == FAILED)
            blame_nodes(lowering, origin, hold);
        else if (hold->n_pod_sets > 0)
            origin->promise = hold; /* the latest */
        hold->workload = key_of_part(lowering, pending);
        if (hold->queue[0] == '\0')
            hold->queue = pb_string(COMMON_NO_QUEUE);
    }
}
