/* The decisions on AppWrappers, with the seats and numbers that hold after the whole answer. */
#include "engine/answer.h"
#include "engine/dispatch/dispatch.h"
#include "engine/shortfall.h"
#include "forest/describe.h"

char *dispatch_queue_name(const struct forest *forest, const struct wrapper *wrapper)
{
    struct text name = {.arena = forest->arena};

    VECTOR_EACH (tree, &forest->trees)
        text_printf(&name, "%s%s=%s", name.length > 0 ? "," : "", (*tree)->name,
                    wrapper->planned->seats[(*tree)->index].label);
    return text_string(&name);
}

pb_usage **dispatch_usage(struct arena *arena, const struct wrapper *wrapper, size_t *count)
{
    pb_usage **list = ARENA_ARRAY(arena, pb_usage *, FOREST_RESOURCE_COUNT);

    *count = 0;
    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        if (wrapper->planned->demand.of[i] == 0)
            continue;

        pb_usage *usage = PB_NEW(arena, usage);
        usage->resource = pb_string(forest_resources[i]);
        usage->amount = wrapper->planned->demand.of[i];
        list[(*count)++] = usage;
    }
    return list;
}

pb_target *dispatch_target(struct session *session, const struct wrapper *victim)
{
    const pb_workload *spec = victim->workload->spec;
    pb_target *target = PB_NEW(session->arena, target);

    target->workload = pb_string(victim->workload->key);
    target->uid = spec->uid;
    target->queue = dispatch_queue_name(dispatch_of(session)->planned, victim);
    target->reason = pb_string(eviction_rule_code(EVICT_FROM_FOREST));
    target->message = arena_printf(session->arena, "Preempted to free quota for the AppWrapper %s",
                                   victim->preemptor->workload->key);
    target->already_evicted = spec->group->wrapper->evicted;
    return target;
}

static void add_grant(struct session *session, const struct wrapper *wrapper, pb_decision *decision,
                      Berth__V1__Verdict verdict)
{
    decision->verdict = verdict;
    decision->usage = dispatch_usage(session->arena, wrapper, &decision->n_usage);
    decision->seats =
        forest_describe_seats(dispatch_of(session)->planned, wrapper->planned, &decision->n_seats);
    decision->targets = ARENA_ARRAY(session->arena, pb_target *, wrapper->targets.count);
    VECTOR_EACH (victim, &wrapper->targets)
        decision->targets[decision->n_targets++] = dispatch_target(session, *victim);
}

static enum reason word_admission(const pb_decision *decision, struct text *why)
{
    for (size_t i = 0; i < decision->n_seats; i++) {
        const pb_seat *seat = decision->seats[i];

        if (!text_equal(seat->node, seat->leaf))
            text_printf(why, "%s%s/%s", why->length > 0 ? " and " : "borrowing from ", seat->tree,
                        seat->node);
    }
    if (why->length > 0)
        return REASON_BORROWING;
    text_printf(why, "within the quota of its %s", decision->n_seats == 1 ? "leaf" : "leaves");
    return REASON_WITHIN_QUOTA;
}

static enum reason word_wait_for_room(struct session *session, const struct wrapper *wrapper,
                                      pb_decision *decision, struct text *why)
{
    const size_t count = wrapper->targets.count;

    if (count == 0 && wrapper->victim != NULL) {
        decision->blocked_by = pb_string(wrapper->victim->workload->key);
        text_printf(why, "its quota is kept for it, and %s has yet to go", decision->blocked_by);
        return REASON_HELD;
    }
    add_grant(session, wrapper, decision, PB_ENUM(VERDICT, PREEMPT));
    if (count == 0) {
        text_add(why, "fits once those that are evicted for others have gone");
        return REASON_AWAITS_ROOM;
    }
    text_printf(why, "fits once %zu AppWrapper%s gone", count, count == 1 ? " has" : "s have");
    return REASON_NEEDS_VICTIMS;
}

/* The first root or hard node on its ways that could not hold it even if it were empty. */
static const struct forest_node *find_too_small(const struct forest *forest,
                                                const struct consumer *request)
{
    for (size_t tree = 0; tree < forest->trees.count; tree++) {
        for (const struct forest_node *node = request->seats[tree].leaf; node != NULL;
             node = node->parent) {
            for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
                if (forest_node_binds(node) && request->demand.of[i] > node->quota.of[i])
                    return node;
            }
        }
    }
    return NULL;
}

static enum reason word_refusal(struct session *session, const struct wrapper *wrapper,
                                pb_decision *decision, struct text *why)
{
    const struct dispatch *dispatch = dispatch_of(session);
    const enum reason exclusion = dispatch_exclusion(dispatch, wrapper, why);

    if (exclusion != REASON_NONE)
        return exclusion;

    const struct forest_node *too_small = find_too_small(dispatch->planned, wrapper->planned);
    decision->shortfalls =
        forest_describe_shortfalls(session->arena, too_small != NULL ? too_small : wrapper->blocker,
                                   wrapper->planned, &decision->n_shortfalls);
    for (size_t i = 0; i < decision->n_shortfalls; i++) {
        text_add(why, i > 0 ? "; " : "");
        shortfall_describe(why, decision->shortfalls[i]);
    }
    if (decision->n_shortfalls == 0)
        text_printf(why, "%s/%s was full at its turn, before a preemption freed it",
                    wrapper->blocker->tree->name, wrapper->blocker->spec->name);
    return too_small != NULL ? REASON_EXCEEDS_CAPACITY : REASON_INSUFFICIENT_QUOTA;
}

static enum reason fill_in(struct session *session, const struct wrapper *wrapper,
                           pb_decision *decision, struct text *why)
{
    switch (wrapper->stage) {
    case WRAPPER_ADMITTED:
        add_grant(session, wrapper, decision, PB_ENUM(VERDICT, ADMIT));
        return word_admission(decision, why);
    case WRAPPER_AWAITING_ROOM:
        return word_wait_for_room(session, wrapper, decision, why);
    case WRAPPER_GRANTED:
        text_add(why, "an earlier answer admitted it, and the snapshot does not show that yet");
        return REASON_HELD;
    case WRAPPER_DISPLACED:
        decision->blocked_by = pb_string(wrapper->preemptor->workload->key);
        text_printf(why, "it would be preempted at once, for %s", decision->blocked_by);
        return REASON_DISPLACED;
    default:
        return word_refusal(session, wrapper, decision, why);
    }
}

pb_decision *dispatch_decision(struct session *session, const struct wrapper *wrapper)
{
    struct text why = {.arena = session->arena};
    pb_decision *decision =
        answer_new_decision(session->arena, wrapper->workload, PB_ENUM(VERDICT, WAIT));

    decision->queue = dispatch_queue_name(dispatch_of(session)->planned, wrapper);
    decision->reason = pb_string(reason_code(fill_in(session, wrapper, decision, &why)));
    decision->message = text_string(&why);
    return decision;
}

void dispatch_report(struct session *session, pb_decision_set *set)
{
    const struct wrapper_list *line = dispatch_line(session);

    set->decisions = ARENA_ARRAY(session->arena, pb_decision *, line->count);
    VECTOR_EACH (wrapper, line)
        set->decisions[set->n_decisions++] = dispatch_decision(session, *wrapper);
}
