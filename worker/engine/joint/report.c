/* The answer. It speaks of origins, so the parts of each are put together again. */
#include "engine/admission/report.h"

#include "engine/joint/joint.h"
#include "engine/placement/grants.h"

struct reporter {
    struct joint *joint;
    struct arena *arena;
    struct scribe scribe; /* only if there are nodes */
};

struct targets {
    VECTOR_OF(pb_target *);
};

static bool is_group(const struct origin *origin)
{
    return origin->spec->group != NULL && origin->spec->group->wrapper == NULL;
}

static void add_pods(struct reporter *reporter, const struct unit *victim, pb_target *target)
{
    const pb_snapshot *snapshot = reporter->joint->form->snapshot;
    const size_t most = target->n_pods + victim->part->pods.count;
    char **keys = ARENA_ARRAY(reporter->arena, char *, most);
    char **uids = ARENA_ARRAY(reporter->arena, char *, most);

    for (size_t i = 0; i < target->n_pods; i++) {
        keys[i] = target->pods[i];
        uids[i] = target->pod_uids[i];
    }
    VECTOR_EACH (index, &victim->part->pods) {
        const pb_pod *pod = snapshot->pods[*index];

        keys[target->n_pods] = snapshot_key(reporter->arena, snapshot, pod->namespace_, pod->name);
        uids[target->n_pods++] = pod->uid;
    }
    target->pods = keys;
    target->pod_uids = uids;
    target->n_pod_uids = target->n_pods;
}

/* `like` is as for the part. An origin is one target, however many of its parts go. */
static void add_target(struct reporter *reporter, const struct unit *victim, pb_target *like,
                       struct targets *targets)
{
    const struct origin *origin = victim->part->origin;
    pb_target *target = NULL;

    for (size_t i = targets->count; i-- > 0 && target == NULL && origin->parts.count > 1;) {
        if (targets->items[i]->workload == origin->key)
            target = targets->items[i];
    }
    if (target == NULL) {
        target = like;
        target->workload = pb_string(origin->key);
        target->queue = pb_string(origin->queue);
        target->whole = !is_group(origin);
        VECTOR_PUSH(reporter->arena, targets, target);
    }
    add_pods(reporter, victim, target);
}

static int compare_targets(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(pb_target *const *)left)->workload, (*(pb_target *const *)right)->workload);
}

static void set_targets(struct reporter *reporter, const struct unit *unit, pb_decision *decision)
{
    struct targets targets = {0};

    VECTOR_EACH (victim, &unit->plan->victims)
        add_target(reporter, unit_of(reporter->joint, victim->workload),
                   search_target(reporter->arena, unit->workload, *victim), &targets);
    VECTOR_SORT(&targets, compare_targets, NULL);
    decision->targets = targets.items;
    decision->n_targets = targets.count;
}

static int compare_pods(const void *left, const void *right, void *unused)
{
    const struct pod *a = *(struct pod *const *)left;
    const struct pod *b = *(struct pod *const *)right;
    const int by_role = strcmp(a->spec->role, b->spec->role);

    (void)unused;
    if (by_role != 0)
        return by_role;
    if (a->node != b->node)
        return COMPARE(a->node->index, b->node->index);
    if (a->index == b->index && a->kind->share != NULL) /* copies of one pattern */
        return COMPARE(a->gpus[0]->index, b->gpus[0]->index);
    return a->spec->shape == b->spec->shape || a->kind == b->kind
               ? COMPARE(a->index, b->index)
               : COMPARE(a->kind->index, b->kind->index);
}

static void add_placements(struct reporter *reporter, const struct pod_list *pods, bool is_nameless,
                           pb_pod_set_grant *grant)
{
    VECTOR(pb_placement *) placements = {0};

    for (size_t at = 0, end; at < pods->count; at = end) {
        const struct pod *first = pods->items[at];

        for (end = at + 1; end < pods->count && first->kind->share == NULL; end++) {
            const struct pod *next = pods->items[end];

            if (next->node != first->node || next->kind != first->kind ||
                !text_equal(next->spec->role, first->spec->role))
                break;
        }
        if (!text_equal(first->spec->role, grant->name))
            continue;

        pb_placement *placement = scribe_placement(&reporter->scribe, &pods->items[at], end - at);
        if (is_nameless)
            placement->n_pods = placement->n_pod_uids = 0;
        VECTOR_PUSH(reporter->arena, &placements, placement);
    }
    grant->placements = placements.items;
    grant->n_placements = placements.count;
}

/* A group's pod sets go by role, whereas a part's go by shape too. */
static void merge_grants(struct reporter *reporter, const struct unit *unit,
                         const pb_decision *part, pb_decision *whole)
{
    const pb_snapshot *snapshot = reporter->joint->form->snapshot;

    for (size_t i = 0; i < part->n_pod_sets; i++) {
        char *role = snapshot->pods[unit->part->sets[i].items[0]]->role;
        size_t at = 0;

        while (at < whole->n_pod_sets && !text_equal(whole->pod_sets[at]->name, role))
            at++;
        if (at == whole->n_pod_sets) {
            whole->pod_sets[whole->n_pod_sets++] = part->pod_sets[i];
            whole->pod_sets[at]->name = role;
        } else {
            whole->pod_sets[at]->count += part->pod_sets[i]->count;
        }
    }
}

static void describe_nodes(const struct pod_list *pods, struct text *message)
{
    bool has_several = false;

    VECTOR_EACH (pod, pods)
        has_several |= (*pod)->node != pods->items[0]->node;
    if (pods->count > 0)
        text_printf(message, " on %s", has_several ? "several nodes" : pods->items[0]->node->name);
}

static enum reason describe(const struct unit *first, const pb_decision *decision,
                            const struct pod_list *pods, size_t asked, struct text *message)
{
    size_t count = 0;

    for (size_t i = 0; i < decision->n_pod_sets; i++)
        count += decision->pod_sets[i]->count;
    if (count < asked)
        text_printf(message, "%zu of ", count);
    text_printf(message, "%zu pod%s", asked, plural(asked));
    if (first->part->origin->spec->group == NULL)
        report_describe_flavors(decision, message);
    describe_nodes(pods, message);

    if (decision->n_targets > 0) {
        text_printf(message, ", once %zu workload%s made room", decision->n_targets,
                    decision->n_targets == 1 ? " has" : "s have");
        return REASON_NEEDS_VICTIMS;
    }
    if (first->state == UNIT_PROMISED) {
        text_add(message, ", once those that are leaving have left");
        return REASON_AWAITS_ROOM;
    }
    return decision->n_usage > 0 ? report_describe_quota(first->plan, message) : REASON_PLACED;
}

static size_t pods_asked_by(const struct unit *unit)
{
    size_t asked = 0;

    for (size_t i = 0; i < unit->workload->spec->n_pod_sets; i++)
        asked += unit->workload->spec->pod_sets[i]->count;
    return asked;
}

/* first is the first of the origin's parts that has a plan. Those that start with it are added. */
static pb_decision *report_plans(struct reporter *reporter, const struct unit *first)
{
    struct session *session = reporter->joint->session;
    const struct origin *origin = first->part->origin;
    const bool has_own_sets = !is_group(origin) && first->part->kind == PART_GANG;
    pb_decision *decision = PB_NEW(reporter->arena, decision);
    struct text message = {.arena = session->scratch};
    struct pod_list pods = {0};
    struct usage usage = {0};
    size_t asked = 0;

    decision->verdict =
        first->state == UNIT_STARTED ? PB_ENUM(VERDICT, ADMIT) : PB_ENUM(VERDICT, PREEMPT);
    decision->pod_sets = ARENA_ARRAY(reporter->arena, pb_pod_set_grant *,
                                     origin->pods.count + origin->spec->n_pod_sets + 1);
    VECTOR_EACH (index, &origin->parts) {
        const struct unit *unit = &reporter->joint->units[*index];

        asked += part_is_pending(unit->part) ? pods_asked_by(unit) : 0;
        if (unit->state != first->state)
            continue;

        pb_decision part = {0};
        report_grants(session, unit->plan, &part);
        if (has_own_sets) {
            decision->pod_sets = part.pod_sets;
            decision->n_pod_sets = part.n_pod_sets;
        } else {
            merge_grants(reporter, unit, &part, decision);
        }
        VECTOR_EACH (pod, &unit->pods)
            VECTOR_PUSH(session->scratch, &pods, *pod);
        VECTOR_EACH (entry, unit->usage)
            usage_add(session->scratch, &usage, entry->cell, entry->amount);
    }

    VECTOR_SORT(&pods, compare_pods, NULL);
    for (size_t i = 0; i < decision->n_pod_sets; i++)
        add_placements(reporter, &pods, first->part->is_nameless, decision->pod_sets[i]);
    decision->usage = report_usage(session, first->workload->queue, &usage);
    decision->n_usage = usage.count;
    set_targets(reporter, first, decision);
    decision->reason = pb_string(reason_code(describe(first, decision, &pods, asked, &message)));
    decision->message = arena_strdup(reporter->arena, text_string(&message));
    return decision;
}

/* The first that has a plan of this answer; else the first that is pending; else NULL. */
static const struct unit *leading_unit(const struct joint *joint, const struct origin *origin)
{
    const struct unit *pending = NULL;

    VECTOR_EACH (index, &origin->parts) {
        const struct unit *unit = &joint->units[*index];

        if (unit->plan != NULL && !unit->is_resumed)
            return unit;
        if (pending == NULL && part_is_pending(unit->part))
            pending = unit;
    }
    return pending;
}

struct entry {
    const struct origin *origin;
    const struct unit *leader;
};

/* By turn. Those that had none come last, by name. */
static int compare_entries(const void *left, const void *right, void *unused)
{
    const struct entry *a = left;
    const struct entry *b = right;
    const uint32_t a_turn =
        a->leader != NULL && a->leader->turn != 0 ? a->leader->turn : UINT32_MAX;
    const uint32_t b_turn =
        b->leader != NULL && b->leader->turn != 0 ? b->leader->turn : UINT32_MAX;

    (void)unused;
    return a_turn != b_turn ? COMPARE(a_turn, b_turn) : strcmp(a->origin->key, b->origin->key);
}

static pb_decision *decision_for(struct reporter *reporter, const struct entry *entry)
{
    struct arena *scratch = reporter->joint->session->scratch;
    const struct arena_mark mark = arena_mark(scratch);
    const bool has_plan =
        entry->leader != NULL && entry->leader->plan != NULL && !entry->leader->is_resumed;
    pb_decision *decision = has_plan ? report_plans(reporter, entry->leader)
                                     : joint_wait_of(reporter->joint, entry->origin);

    decision->workload = pb_string(entry->origin->key);
    decision->uid = entry->origin->spec->uid;
    decision->queue = pb_string(entry->origin->queue);
    arena_rewind(scratch, mark);
    return decision;
}

static void report_claims_victims(struct reporter *reporter, pb_decision_set *set)
{
    struct joint *joint = reporter->joint;
    struct targets targets = {0};

    VECTOR_EACH (like, &joint->session->evictions)
        add_target(reporter,
                   unit_of(joint, model_find_workload(joint->session->model, (*like)->workload)),
                   *like, &targets);
    set->evictions = targets.items;
    set->n_evictions = targets.count;
}

void joint_report(struct session *session, pb_decision_set *set)
{
    struct joint *joint = joint_of(session);
    struct reporter reporter = {joint, session->arena};
    VECTOR(struct entry) entries = {0};

    if (session->cluster != NULL) {
        gpus_number(session->cluster);
        reporter.scribe = scribe_of(session);
    }
    VECTOR_EACH (origin, &joint->form->origins) {
        const struct entry entry = {*origin, leading_unit(joint, *origin)};

        if (entry.leader != NULL || (*origin)->standstill != STANDSTILL_NONE)
            VECTOR_PUSH(session->scratch, &entries, entry);
    }
    VECTOR_SORT(&entries, compare_entries, NULL);

    set->decisions = ARENA_ARRAY(session->arena, pb_decision *, entries.count);
    VECTOR_EACH (entry, &entries)
        set->decisions[set->n_decisions++] = decision_for(&reporter, entry);
    report_claims_victims(&reporter, set);
}
