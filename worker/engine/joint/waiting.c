/* Why a unit waits, as the planned state stands once all is decided. */
#include "engine/admission/waiting.h"

#include "engine/admission/demand.h"
#include "engine/admission/other_pools.h"
#include "engine/joint/misfits.h"
#include "engine/joint/options.h"
#include "engine/joint/reservations.h"
#include "engine/joint/turn.h"
#include "engine/placement/wording.h"
#include "model/holds.h"

static pb_decision *new_wait(struct arena *arena, enum reason reason, struct text *why)
{
    pb_decision *decision = PB_NEW(arena, decision);

    decision->verdict = PB_ENUM(VERDICT, WAIT);
    decision->reason = pb_string(reason_code(reason));
    decision->message = arena_strdup(arena, text_string(why));
    return decision;
}

static void add_setback(const struct kindred *kindred, struct text *why)
{
    const struct setback *setback = &kindred->setback;

    if (setback->can_never_fit)
        text_add(why, "; it would not fit even if all other work ended");
    else if (kindred->would_evict_in_vain)
        text_add(why, "; if it evicted others, it would be evicted in turn");
    else if (setback->hit_eviction_cap)
        text_add(why, "; it needs more evictions than maxEvictions leaves for it");
    else if (setback->search_was_cut_short)
        text_add(why, "; the search for victims ran out of its budget");
    else if (setback->sought_victims)
        text_add(why, "; no eviction helps");
}

static pb_decision *wait_for_quota(struct joint *joint, const struct unit *unit,
                                   const struct diagnosis *diagnosis, struct text *why)
{
    text_add(why, diagnosis->message);
    if (diagnosis->reason == REASON_INSUFFICIENT_QUOTA && diagnosis->shortfalls.count > 0) {
        const struct model *model = joint->session->model;
        const struct tree *tree = unit->workload->queue->tree;
        const pb_shortfall *first = diagnosis->shortfalls.items[0];

        other_pools_describe_kept(
            model, tree, model_find_cell(model, tree, first->flavor, first->resource), why);
    }
    if (diagnosis->reason == REASON_INSUFFICIENT_QUOTA)
        add_setback(unit->kindred, why);

    pb_decision *decision = new_wait(joint->session->arena, diagnosis->reason, why);
    decision->shortfalls = diagnosis->shortfalls.items;
    decision->n_shortfalls = diagnosis->shortfalls.count;
    return decision;
}

static pb_decision *wait_for_nodes(struct seating *seating, struct shortage shortage,
                                   struct text *why)
{
    struct session *session = seating->joint->session;

    if (shortage.seated > 0)
        text_printf(why, "after %zu of the %zu pods that it needs, ", shortage.seated,
                    seating->pod_count);
    text_add(why, objection_text(session->scratch, &(struct objection){.misfit = shortage.misfit}));
    add_setback(seating->unit->kindred, why);

    pb_decision *decision = new_wait(session->arena, REASON_NO_NODE_FITS, why);
    decision->misfit = shortage.misfit;
    return decision;
}

/* It fits the planned state. */
static pb_decision *wait_for_others(struct seating *seating, struct text *why)
{
    struct joint *joint = seating->joint;

    reservations_bind(joint, seating->unit, &seating->option->usage);

    const struct reservation *reservation = reservations_first_laid(joint);
    if (reservation != NULL && !(turn_has_quota(seating) && seating_fits(seating, ROOM_FUTURE))) {
        text_printf(why, "the room is reserved for %s, which has waited too long",
                    unit_name(reservation->gang));

        pb_decision *decision = new_wait(joint->session->arena, REASON_ROOM_RESERVED, why);
        decision->blocked_by = pb_string(unit_name(reservation->gang));
        return decision;
    }
    text_add(why, seating->unit->part->kind == PART_EXTRA && joint->has_leavers
                      ? "its further pods fit once others have left"
                      : "would fit now, but has had all its turns");
    return new_wait(joint->session->arena, REASON_NOT_TRIED, why);
}

static pb_decision *look_into(struct joint *joint, struct unit *unit, struct misfits *misfits,
                              struct text *why)
{
    const struct options free = options_of(joint, unit, demand_slack(unit->workload), true);
    const struct assignment *first_allowed = NULL;

    reservations_bind(joint, NULL, NULL);
    VECTOR_EACH (option, &free) {
        struct seating seating = seating_of(joint, unit, option);
        if (!turn_has_quota(&seating))
            continue;

        if (seating_fits(&seating, ROOM_FUTURE))
            return wait_for_others(&seating, why);
        first_allowed = first_allowed != NULL ? first_allowed : option;
    }
    if (first_allowed != NULL) {
        struct seating seating = seating_of(joint, unit, first_allowed);

        return wait_for_nodes(&seating, misfits_find(misfits, &seating), why);
    }

    const struct diagnosis diagnosis = diagnose(joint->session, unit->workload);
    if (diagnosis.reason != REASON_NONE)
        return wait_for_quota(joint, unit, &diagnosis, why);
    text_printf(why, "it may not be evicted, and so may not go beyond the quota of %s",
                unit->workload->queue->name);
    return new_wait(joint->session->arena, REASON_NON_PREEMPTIBLE_OVER_QUOTA, why);
}

void joint_prepare_waits(struct joint *joint)
{
    struct session *session = joint->session;
    struct misfits misfits = {.keys.arena = session->arena};

    /* In a fixed order, since the first of its kindred speaks for all. */
    for (size_t i = 0; i < session->model->queues.count; i++) {
        VECTOR_EACH (workload, &session->lineups[i].line) {
            struct unit *unit = unit_of(joint, *workload);
            struct kindred *kindred = unit->kindred;
            if (unit->state != UNIT_WAITING || unit->pods.count > 0 ||
                waiting_fault(session, *workload, NULL) != REASON_NONE)
                continue;

            if (kindred->wait == NULL) {
                const struct scratch_mark mark = scratch_mark(session);

                kindred->wait =
                    look_into(joint, unit, &misfits, &(struct text){.arena = session->scratch});
                kindred->spokesman = unit;
                scratch_rewind(session, mark);
            }
        }
    }
    reservations_bind(joint, NULL, NULL);
}

static const char *replaced(struct arena *arena, const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);

    return at != NULL
               ? arena_printf(arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old))
               : text;
}

/* The kindred's WAIT, with the unit's own pod in place of the one that it names. */
static pb_decision *own_copy(struct arena *arena, const struct unit *unit)
{
    const struct unit *spokesman = unit->kindred->spokesman;
    pb_decision *decision = arena_copy(arena, unit->kindred->wait, sizeof *decision);

    decision->search_cut_short = unit->kindred->setback.search_was_cut_short;
    for (size_t set = 0; decision->misfit != NULL && set < unit->workload->spec->n_pod_sets;
         set++) {
        const struct pod_list *theirs = &spokesman->sets[set];

        for (size_t i = 0; i < theirs->count && i < unit->sets[set].count; i++) {
            if (theirs->items[i]->key != decision->misfit->pod)
                continue;
            decision->misfit = arena_copy(arena, decision->misfit, sizeof *decision->misfit);
            decision->misfit->pod = pb_string(unit->sets[set].items[i]->key);
            decision->message = pb_string(
                replaced(arena, decision->message, theirs->items[i]->key, decision->misfit->pod));
            return decision;
        }
    }
    return decision;
}

static pb_decision *wait_of_unit(struct joint *joint, const struct unit *unit, struct text *why)
{
    struct session *session = joint->session;
    const struct holds *holds = unit->workload->holds;

    if (unit->state == UNIT_PROMISED) {
        text_add(why, "its room is held until others have left");
        return new_wait(session->arena, REASON_HELD, why);
    }
    if (holds != NULL && holds->claim != NULL)
        return new_wait(session->arena,
                        other_pools_describe_claim(session->model, unit->workload, why), why);

    enum reason reason = unit->state == UNIT_IDLE
                             ? session_exclusion(session, unit->workload, why)
                             : ask_workload_gate(session->frame, unit->workload, why);
    if (reason == REASON_NONE && unit->workload->spec->problem[0] != '\0') {
        text_add(why, unit->workload->spec->problem);
        reason = REASON_INVALID;
    }
    if (reason != REASON_NONE)
        return new_wait(session->arena, reason, why);

    const struct unit *core = unit_core(joint, unit);
    if (core != NULL && core->state != UNIT_RUNNING) {
        text_add(why, "the rest of it is being evicted");
        return new_wait(session->arena, REASON_TOO_FEW_PODS, why);
    }

    pb_decision *decision = own_copy(session->arena, unit);
    if (unit->blocked_by != NULL &&
        !text_equal(decision->reason, reason_code(REASON_EXCEEDS_CAPACITY))) {
        text_printf(why, "is behind %s", unit_name(unit->blocked_by));
        decision = new_wait(session->arena, REASON_BEHIND_HEAD, why);
        decision->blocked_by = pb_string(unit_name(unit->blocked_by));
    } else if (unit->reservation != NULL) {
        decision->message = arena_printf(
            session->arena, "%s; room is reserved for it as it comes free", decision->message);
    }
    return decision;
}

static pb_decision *wait_at_standstill(struct joint *joint, const struct origin *origin,
                                       struct text *why)
{
    struct arena *arena = joint->session->arena;

    switch (origin->standstill) {
    case STANDSTILL_HELD:
        text_add(why, "it has been placed, and the snapshot does not show it");
        return new_wait(arena, REASON_HELD, why);
    case STANDSTILL_TOO_FEW:
        text_printf(why, "has %u pod%s, and needs %u with each role at its minimum",
                    origin->living_pods, plural(origin->living_pods),
                    origin->spec->group->min_pods);
        return new_wait(arena, REASON_TOO_FEW_PODS, why);
    case STANDSTILL_GATED:
        text_add(why, "pods that it needs have scheduling gates");
        return new_wait(arena, REASON_GATED, why);
    case STANDSTILL_INNER_QUEUE:
        text_printf(why, "the queue %s has queues below it, and only those take work",
                    origin->queue);
        return new_wait(arena, REASON_NOT_A_LEAF, why);
    case STANDSTILL_NONE:
        break;
    }
    return NULL;
}

pb_decision *joint_wait_of(struct joint *joint, const struct origin *origin)
{
    struct text why = {.arena = joint->session->scratch};

    VECTOR_EACH (index, &origin->parts) {
        if (part_is_pending(joint->units[*index].part))
            return wait_of_unit(joint, &joint->units[*index], &why);
    }
    return wait_at_standstill(joint, origin, &why);
}
