/* A group of pods, as parts. */
#include "base/amount.h"
#include "base/text.h"
#include "model/lowering.h"

struct split {
    struct lowering *lowering;
    struct part like; /* what all its parts have in common */
    uint32_t queue;   /* NONE if it names none, and needs one */

    struct indexes running; /* held ones too */
    struct indexes leaving;
    struct indexes pending;
    uint32_t gated;
    bool has_held_pods;
};

/* How many more pods a group needs, in all and by role. */
struct want {
    const pb_group *group;
    int64_t total;
    int64_t *of_role;
};

static struct want want_of(struct arena *arena, const pb_group *group)
{
    struct want want = {group, amount_max(1, group->min_pods),
                        ARENA_ARRAY(arena, int64_t, group->n_role_minima)};
    int64_t sum = 0;

    for (size_t i = 0; i < group->n_role_minima; i++)
        sum += group->role_minima[i]->min_pods;
    /* As in Volcano, the roles' minima are void if they add up to more than the group's. */
    for (size_t i = 0; i < group->n_role_minima && sum <= group->min_pods; i++)
        want.of_role[i] = group->role_minima[i]->min_pods;
    return want;
}

/* NULL if the role has no minimum. */
static int64_t *want_in_role(const struct want *want, const char *role)
{
    for (size_t i = 0; i < want->group->n_role_minima; i++) {
        if (text_equal(want->group->role_minima[i]->role, role))
            return &want->of_role[i];
    }
    return NULL;
}

static void count_pod(struct want *want, const pb_pod *pod)
{
    int64_t *of_role = want_in_role(want, pod->role);

    want->total--;
    if (of_role != NULL)
        (*of_role)--;
}

static bool is_satisfied(const struct want *want)
{
    for (size_t i = 0; i < want->group->n_role_minima; i++) {
        if (want->of_role[i] > 0)
            return false;
    }
    return want->total <= 0;
}

/* Takes the pods that are still wanted out of *pods: first for the roles, then for the total. */
static struct indexes take_wanted(const struct lowering *lowering, struct want *want,
                                  struct indexes *pods)
{
    struct indexes taken = {0};

    for (int for_total = 0; for_total <= 1; for_total++) {
        struct indexes rest = {0};

        VECTOR_EACH (index, pods) {
            const pb_pod *pod = lowering->source->pods[*index];
            const int64_t *of_role = want_in_role(want, pod->role);
            const bool is_wanted = for_total ? want->total > 0 : of_role != NULL && *of_role > 0;
            struct indexes *list = is_wanted ? &taken : &rest;

            VECTOR_PUSH(lowering->scratch, list, *index);
            if (is_wanted)
                count_pod(want, pod);
        }
        *pods = rest;
    }
    return taken;
}

static void sort_pods(struct split *split, struct want *want)
{
    const struct lowering *lowering = split->lowering;
    struct origin *origin = split->like.origin;

    VECTOR_EACH (index, &origin->pods) {
        const pb_pod *pod = lowering->source->pods[*index];
        const enum pod_mark mark = lowering->marks[*index];

        split->like.never_preempts |= pod->never_preempts;
        split->has_held_pods |= mark == MARK_HELD;
        if (pod->phase == PB_ENUM(POD_PHASE, SUCCEEDED))
            count_pod(want, pod);
        if (pod_has_finished(pod) || (pod->terminating && !PB_HAS(pod, node)))
            continue;

        if (pod->terminating || mark == MARK_VICTIM)
            VECTOR_PUSH(lowering->scratch, &split->leaving, *index);
        else if (!pod_spec_is_pending(pod) || mark == MARK_HELD)
            VECTOR_PUSH(lowering->scratch, &split->running, *index);
        else if (pod->gated)
            split->gated++;
        else
            VECTOR_PUSH(lowering->scratch, &split->pending, *index);
    }
    origin->living_pods = (uint32_t)(split->running.count + split->pending.count);
}

/* The longest that any of the pods declares; 0 unless all do. */
static int64_t max_run_of(const struct split *split, const struct indexes *pods)
{
    int64_t longest_ms = 0;

    VECTOR_EACH (index, pods) {
        const int64_t own_ms = split->lowering->source->pods[*index]->max_run_ms;

        if (own_ms <= 0)
            return split->like.origin->spec->max_run_ms;
        longest_ms = amount_max(longest_ms, own_ms);
    }
    return longest_ms;
}

static pb_workload *add_part(const struct split *split, struct part part,
                             const struct indexes *pods)
{
    part.max_run_ms = max_run_of(split, pods);

    pb_workload *workload = lowering_add_part(split->lowering, part);
    workload->group = NULL;
    workload->submitted_to_case = split->queue != NONE ? BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE
                                                       : BERTH__V1__WORKLOAD__SUBMITTED_TO__NOT_SET;
    workload->queue = split->queue;
    return workload;
}

static void add_pending(const struct split *split, enum part_kind kind, const struct indexes *pods)
{
    struct part part = split->like;

    part.kind = kind;
    part.never_preempts |= kind == PART_EXTRA;
    lowering_add_sets(split->lowering, add_part(split, part, pods), pods, split->queue);
}

static void add_running(const struct split *split, enum part_kind kind, struct indexes pods)
{
    struct lowering *lowering = split->lowering;
    struct part part = split->like;

    part.kind = kind;
    part.pods = pods;
    part.is_firm |= part.origin->has_live_grant || split->queue == NONE;
    VECTOR_EACH (index, &pods)
        part.is_firm |=
            lowering->source->pods[*index]->unevictable || lowering->source->pods[*index]->critical;

    pb_workload *workload = add_part(split, part, &pods);
    workload->admission = lowering_admission(
        lowering, &pods,
        split->queue != NONE ? split->queue : lowering_queue(lowering, COMMON_NO_QUEUE));
    workload->admission->evicted = kind == PART_LEAVING;
    if (workload->admission->started_ms == 0)
        workload->admission->started_ms = part.origin->spec->group->last_started_ms;
}

static bool has_child(const pb_snapshot *source, uint32_t queue)
{
    for (size_t i = 0; i < source->n_queues; i++) {
        if (PB_HAS(source->queues[i], parent) && source->queues[i]->parent == queue)
            return true;
    }
    return false;
}

static void find_queue(struct split *split)
{
    struct lowering *lowering = split->lowering;
    struct origin *origin = split->like.origin;
    const pb_workload *spec = origin->spec;

    if (origin->queue[0] == '\0') {
        const bool needs_one =
            text_equal(spec->group->dialect, "kai") || text_equal(spec->group->dialect, "volcano");

        split->queue = needs_one ? NONE : lowering_queue(lowering, COMMON_NO_QUEUE);
        return;
    }

    const pb_queue *own = lowering->source->queues[spec->queue];
    split->queue = lowering_queue(lowering, origin->queue);
    if (lowering->queues.items[split->queue]->missing && !own->missing &&
        has_child(lowering->source, spec->queue))
        origin->standstill = STANDSTILL_INNER_QUEUE;
    split->like.is_unreclaimable = own->allotment != NULL && own->allotment->unreclaimable;
    split->like.is_firm = split->like.never_borrows =
        own->terms != NULL && !spec->group->preemptable;
}

static void split_pending(struct split *split, struct want *want)
{
    struct origin *origin = split->like.origin;
    const bool is_invalid = origin->spec->problem[0] != '\0';

    if (split->pending.count == 0 && origin->standstill != STANDSTILL_HELD)
        origin->standstill = split->gated > 0       ? STANDSTILL_GATED
                             : split->has_held_pods ? STANDSTILL_HELD
                                                    : STANDSTILL_NONE;
    if (split->pending.count == 0 || origin->standstill != STANDSTILL_NONE)
        return;
    if (is_invalid) { /* as one part, which waits for that */
        add_pending(split, PART_GANG, &split->pending);
        return;
    }

    const struct indexes gang = take_wanted(split->lowering, want, &split->pending);
    if (!is_satisfied(want)) {
        origin->standstill = split->gated > 0 ? STANDSTILL_GATED : STANDSTILL_TOO_FEW;
        return;
    }
    if (gang.count > 0)
        add_pending(split, PART_GANG, &gang);
    VECTOR_EACH (pod, &split->pending)
        add_pending(split, PART_EXTRA, &(struct indexes){.items = pod, .count = 1});
}

/* The pending parts come first, so that the origin's name is theirs: holds and claims go by it. */
void lowering_split_group(struct lowering *lowering, struct origin *origin)
{
    struct split split = {lowering, {.origin = origin}};
    struct want want = want_of(lowering->scratch, origin->spec->group);

    if (origin->spec->group->wrapper != NULL) {
        lowering_lower_wrapper(lowering, origin);
        return;
    }
    find_queue(&split);
    sort_pods(&split, &want);

    const struct indexes core = take_wanted(lowering, &want, &split.running);
    VECTOR_EACH (pod, &split.running)
        count_pod(&want, lowering->source->pods[*pod]);
    split_pending(&split, &want);

    if (core.count > 0)
        add_running(&split, PART_CORE, core);
    VECTOR_EACH (pod, &split.running)
        add_running(&split, PART_SURPLUS, (struct indexes){.items = pod, .count = 1});
    if (split.leaving.count > 0)
        add_running(&split, PART_LEAVING, split.leaving);
}
