/* The second half of what earlier answers began. Those that were promised room get it before
 * anybody else has a turn, on the nodes and in the flavors of their plans. */
#include "engine/admission/demand.h"
#include "engine/joint/options.h"
#include "engine/joint/turn.h"
#include "model/holds.h"
#include "model/sharing.h"

static void seat_as_promised(struct seating *seating, const pb_hold *promise)
{
    const struct cluster *cluster = seating->joint->session->cluster;

    seating_list_pods(seating);
    seating->promises =
        ARENA_ARRAY(seating->joint->session->scratch, const pb_placement *, seating->pods.count);
    for (size_t i = 0; i < promise->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = promise->pod_sets[i];

        for (size_t k = 0; k < grant->n_placements; k++) {
            const pb_placement *placement = grant->placements[k];
            uint32_t left = placement->count;

            for (size_t at = 0; at < seating->pods.count && left > 0; at++) {
                const struct pod *pod = seating->pods.items[at];
                const bool is_meant = placement->n_pods > 0
                                          ? pod->promise == placement
                                          : text_equal(pod->spec->role, grant->name);

                if (seating->nodes[at] == NULL && is_meant) {
                    seating->nodes[at] = cluster_find_node(cluster, placement->node);
                    seating->promises[at] = placement;
                    left--;
                }
            }
        }
    }
}

static bool has_flavors_of(const struct assignment *option, const struct usage *promised)
{
    VECTOR_EACH (entry, &option->usage) {
        if (usage_find(promised, entry->cell) == NULL)
            return false;
    }
    return true;
}

static bool keep_promise(struct joint *joint, struct unit *unit, bool on_its_nodes)
{
    const struct holds *holds = unit->workload->holds;
    const pb_hold *promise = unit->part->origin->promise;
    const struct options options =
        options_of(joint, unit, demand_promised_shrink(unit->workload), true);

    VECTOR_EACH (option, &options) {
        struct seating seating = seating_of(joint, unit, option);

        if (on_its_nodes && (promise == NULL || !has_flavors_of(option, &holds->promised_usage) ||
                             !seating_may_fit(&seating, ROOM_FUTURE)))
            continue;
        if (on_its_nodes)
            seat_as_promised(&seating, promise);
        if (turn_start(&seating, on_its_nodes))
            return true;
        if (holds->claim == NULL && turn_promise(&seating, on_its_nodes)) {
            unit->is_resumed = true;
            return true;
        }
    }
    return false;
}

static bool is_owned(struct session *session, const struct queue *queue, const struct usage *usage)
{
    const struct queue *owner = quota_coverer(session->scratch, queue, usage);

    return owner != NULL && owner->parent != NULL;
}

/* Reserves nodes in the undo log, for the first option within `room`, or if that is NULL within
 * what the unit owns. */
static bool reserve_nodes(struct joint *joint, struct unit *unit, uint32_t shrink,
                          const struct usage *room, struct seating *seating)
{
    const struct options options = options_of(joint, unit, shrink, false);

    VECTOR_EACH (option, &options) {
        const bool is_owed = room != NULL
                                 ? usage_is_within(&option->usage, room)
                                 : is_owned(joint->session, unit->workload->queue, &option->usage);
        if (!is_owed || option->usage.count == 0)
            continue;

        *seating = seating_of(joint, unit, option);
        if (!seating_fits(seating, ROOM_FUTURE))
            continue;
        for (size_t i = 0; i < seating->pods.count; i++)
            seating_put(seating, seating->pods.items[i], seating->nodes[i], ROOM_FUTURE);
        return true;
    }
    return false;
}

/* Nobody is evicted in another pool for a unit that would then fit on no node here. */
bool joint_seat_claimant(struct session *session, struct workload *workload, uint32_t shrink,
                         const struct usage *room, struct assignment *out)
{
    struct joint *joint = joint_of(session);
    struct unit *unit = unit_of(joint, workload);
    struct seating seating;

    if (!unit_may_try(joint, unit) || unit->part->never_preempts ||
        (unit->blocked_by != NULL && !unit->is_claiming) ||
        !reserve_nodes(joint, unit, shrink, room, &seating))
        return false;
    *out = *seating.option;
    return true;
}

/* Others would take the nodes while its victims go, and those would have gone for nothing. */
static void keep_nodes_for(struct joint *joint, struct unit *unit, const struct claim *claim)
{
    struct session *session = joint->session;
    const size_t mark = undo_mark(&session->undo);
    const int64_t shrink = amount_min(demand_slack(unit->workload), claim->spec->shrink);
    struct seating seating;

    unit->is_claiming = true;
    if (!reserve_nodes(joint, unit, (uint32_t)shrink, &claim->usage, &seating))
        return;
    cycle_keep(session, mark);
    VECTOR_EACH (pod, &seating.pods)
        VECTOR_PUSH(session->arena, &unit->pods, *pod);
}

void joint_release_claimants(struct joint *joint)
{
    VECTOR_EACH (workload, &joint->session->preemptors) {
        struct unit *unit = unit_of(joint, *workload);
        if (!unit->is_claiming)
            continue;

        VECTOR_EACH (pod, &unit->pods)
            pod_move(joint->session->cluster, *pod, POD_PENDING, NULL);
        unit->pods.count = 0;
    }
}

/* Claims on shared quota take their room in their order. */
static void book_claims(struct joint *joint)
{
    const struct sharing *sharing = joint->session->model->sharing;

    VECTOR_EACH (claim, &sharing->claims) {
        struct unit *unit = claim->claimant != NULL ? unit_of(joint, claim->claimant) : NULL;

        if (!claim_keeps_room(sharing, claim) || (unit != NULL && unit->state != UNIT_WAITING) ||
            (unit != NULL && unit_may_try(joint, unit) && keep_promise(joint, unit, false)))
            continue;
        quota_charge(claim->queue, &claim->usage, CHARGE);
        if (unit != NULL)
            keep_nodes_for(joint, unit, claim);
    }
}

void joint_resume(struct joint *joint)
{
    struct session *session = joint->session;

    /* All get their own nodes before any looks for others. */
    for (int on_its_nodes = 1; on_its_nodes >= 0; on_its_nodes--) {
        VECTOR_EACH (workload, &session->preemptors) {
            struct unit *unit = unit_of(joint, *workload);
            const struct scratch_mark mark = scratch_mark(session);

            if ((*workload)->holds->claim == NULL && unit_may_try(joint, unit))
                keep_promise(joint, unit, on_its_nodes);
            scratch_rewind(session, mark);
        }
    }
    /* A promise that cannot be kept takes no quota, in the ledger either. */
    VECTOR_EACH (workload, &session->preemptors) {
        if (unit_of(joint, *workload)->state == UNIT_WAITING)
            (*workload)->holds->promised_usage.count = 0;
    }
    if (session->model->sharing != NULL)
        book_claims(joint);
}
