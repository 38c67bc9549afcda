#include "engine/admission/waiting.h"

#include "engine/admission/other_pools.h"
#include "engine/admission/report.h"
#include "engine/answer.h"
#include "model/holds.h"

static struct diagnosis diagnosis_of(struct waiting *waiting, const struct workload *workload)
{
    struct session *session = waiting->session;

    if (waiting->by_demand == NULL)
        waiting->by_demand = ARENA_ARRAY(session->arena, struct diagnosis *, session->demand_count);

    struct diagnosis **known = &waiting->by_demand[progress_of(session, workload)->demand];
    if (*known == NULL) {
        *known = ARENA_NEW(session->arena, struct diagnosis);
        **known = diagnose(session, workload);
    }
    return **known;
}

static void set_shortfalls(pb_decision *decision, struct shortfalls shortfalls)
{
    decision->shortfalls = shortfalls.items;
    decision->n_shortfalls = shortfalls.count;
}

enum reason waiting_fault(const struct session *session, const struct workload *workload,
                          struct text *why)
{
    enum reason reason = REASON_NONE;

    if (progress_of(session, workload)->stage == STAGE_OUTSIDE)
        return session_exclusion(session, workload, why);
    if (!holds_awaits_victims(workload))
        reason = ask_workload_gate(session->frame, workload, why);
    if (reason == REASON_NONE && workload->spec->problem[0] != '\0') {
        if (why != NULL)
            text_add(why, workload->spec->problem);
        return REASON_INVALID;
    }
    return reason;
}

static enum reason blame_victims(const struct workload *workload, pb_decision *decision,
                                 struct text *why)
{
    const struct workload_list *victims = &workload->holds->victims;

    VECTOR_EACH (victim, victims) {
        if (decision->blocked_by[0] == '\0' || strcmp((*victim)->key, decision->blocked_by) < 0)
            decision->blocked_by = pb_string((*victim)->key);
    }
    text_printf(why, "its room is held until %s", decision->blocked_by);
    if (victims->count > 1)
        text_printf(why, " and %zu more victim%s have gone", victims->count - 1,
                    plural(victims->count - 1));
    else
        text_add(why, " has gone");
    return REASON_HELD;
}

static enum reason blame_head(struct waiting *waiting, const struct workload *head,
                              pb_decision *decision, struct text *why)
{
    const struct diagnosis theirs = diagnosis_of(waiting, head);

    decision->blocked_by = pb_string(head->key);
    text_printf(why, "is behind %s", head->key);
    if (progress_of(waiting->session, head)->plan != NULL || holds_awaits_victims(head))
        text_add(why, ", which waits for its victims to go");
    else if (theirs.reason != REASON_NONE)
        text_printf(why, ", which waits: %s", theirs.message);
    if (decision->n_shortfalls == 0)
        set_shortfalls(decision, theirs.shortfalls);
    return REASON_BEHIND_HEAD;
}

static enum reason blame_booking(const struct session *session, const struct workload *workload,
                                 const struct obstacle *obstacle, pb_decision *decision,
                                 struct text *why)
{
    struct shortfalls shortfalls = {0};

    VECTOR_PUSH(
        session->arena, &shortfalls,
        shortfall_new(session, workload->queue, obstacle->need, obstacle->free, obstacle->limiter));
    set_shortfalls(decision, shortfalls);
    shortfall_describe(why, shortfalls.items[0]);
    if (obstacle->rival[0] != '\0')
        text_printf(why, " once room is kept for %s", obstacle->rival);
    if (obstacle->rival_pool != NULL)
        text_printf(why, "%s in pool %s",
                    obstacle->rival[0] != '\0' ? "" : " once room is kept for a preemptor",
                    obstacle->rival_pool);
    else
        decision->blocked_by = pb_string(obstacle->rival);
    return REASON_QUOTA_RESERVED;
}

/* For a workload that could start on an empty cluster: finds who is in its way. Returns
 * REASON_NONE if nobody is, and the diagnosis says all. */
static enum reason find_rival(struct waiting *waiting, const struct workload *workload,
                              bool would_fit, pb_decision *decision, struct text *why)
{
    struct session *session = waiting->session;
    const struct progress *progress = progress_of(session, workload);
    const struct workload *head = session_head(session, workload->queue);
    const struct workload *twin = progress->twins->parked_with;
    const struct obstacle *obstacle = progress->turns > 0 || twin == NULL
                                          ? progress->obstacle
                                          : progress_of(session, twin)->obstacle;

    if (progress->stage == STAGE_DISPLACED) {
        decision->blocked_by = pb_string(progress->preemptor->key);
        text_printf(why, "would be evicted at once for %s", progress->preemptor->key);
        return REASON_DISPLACED;
    }
    if (holds_awaits_victims(workload) && workload->holds->claim != NULL)
        return other_pools_describe_claim(session->model, workload, why);
    if (holds_awaits_victims(workload))
        return blame_victims(workload, decision, why);
    if (progress->stage == STAGE_IN_LINE && head != workload && twin == NULL)
        return blame_head(waiting, head, decision, why);
    if (obstacle != NULL && obstacle->victim != NULL && progress->stage == STAGE_IN_LINE) {
        decision->blocked_by = pb_string(obstacle->rival);
        text_printf(why, "would evict %s, which already makes room for %s", obstacle->victim->key,
                    obstacle->rival[0] != '\0' ? obstacle->rival : "a claim");
        return REASON_VICTIMS_CLAIMED;
    }
    if (!would_fit)
        return REASON_NONE;
    if (obstacle != NULL && obstacle->victim == NULL)
        return blame_booking(session, workload, obstacle, decision, why);
    text_add(why, "would fit now, but was not given a turn with the flavors in which it does");
    return REASON_NOT_TRIED;
}

pb_decision *waiting_decision(struct waiting *waiting, const struct workload *workload)
{
    struct session *session = waiting->session;
    pb_decision *decision = answer_new_decision(session->arena, workload, PB_ENUM(VERDICT, WAIT));
    const struct arena_mark mark = arena_mark(session->scratch);
    struct text why = {.arena = session->scratch};
    enum reason reason = waiting_fault(session, workload, &why);

    if (reason == REASON_NONE) {
        const struct diagnosis own = diagnosis_of(waiting, workload);

        set_shortfalls(decision, own.shortfalls);
        if (own.reason == REASON_NONE || own.reason == REASON_INSUFFICIENT_QUOTA ||
            holds_awaits_victims(workload))
            reason = find_rival(waiting, workload, own.reason == REASON_NONE, decision, &why);
        if (reason == REASON_NONE) {
            reason = own.reason;
            decision->message = pb_string(own.message);
        }
    }
    decision->reason = pb_string(reason_code(reason));
    if (why.length > 0)
        decision->message = arena_strdup(session->arena, text_string(&why));
    arena_rewind(session->scratch, mark);
    return decision;
}
