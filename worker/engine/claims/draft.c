#include "engine/claims/draft.h"

#include "engine/admission/assignment.h"
#include "engine/admission/demand.h"

/* Adds the first flavor in which all that is asked so far is within room or, without that, owned.
 */
static bool add_flavor(struct session *session, struct claim_draft *draft, size_t slot,
                       const struct usage *room)
{
    const struct queue *queue = draft->workload->queue;
    const struct resource_group *group = &queue->groups[slot % queue->group_count];
    const pb_pod_set *set = draft->workload->spec->pod_sets[slot / queue->group_count];
    const struct asks asks = demand_in_group(session, group, set, demand_count(set, draft->shrink));

    for (uint32_t row = 0; row < group->flavor_count && asks.count > 0; row++) {
        struct usage usage = usage_copy(session->scratch, &draft->usage);

        VECTOR_EACH (ask, &asks)
            usage_add(session->scratch, &usage, ask_cell(group, row, *ask), ask->amount);

        const struct queue *owner = quota_coverer(session->scratch, queue, &usage);
        const bool is_owed =
            room != NULL ? usage_is_within(&usage, room) : owner != NULL && owner->parent != NULL;
        if (is_owed && demand_suits(session, draft->workload, set, group->flavors[row], NULL)) {
            draft->usage = usage;
            draft->rows[slot] = row;
            draft->owner = owner;
            return true;
        }
    }
    return asks.count == 0;
}

bool claim_drafts_need_nodes(const struct session *session)
{
    const struct procedure *procedure = session->frame->dialect->procedure;

    return procedure != NULL && procedure->seat_claimant != NULL;
}

static bool find_flavors_with_nodes(struct session *session, struct claim_draft *draft,
                                    const struct usage *room)
{
    struct assignment option;

    if (!session->frame->dialect->procedure->seat_claimant(session, draft->workload, draft->shrink,
                                                           room, &option))
        return false;
    draft->usage = option.usage;
    draft->rows = option.rows;
    draft->owner = quota_coverer(session->scratch, draft->workload->queue, &option.usage);
    return true;
}

static bool find_flavors(struct session *session, struct claim_draft *draft,
                         const struct usage *room)
{
    const struct queue *queue = draft->workload->queue;
    const pb_workload *spec = draft->workload->spec;
    const size_t slot_count = spec->n_pod_sets * queue->group_count;

    if (claim_drafts_need_nodes(session))
        return find_flavors_with_nodes(session, draft, room);
    for (size_t i = 0; i < spec->n_pod_sets; i++) {
        const pb_pod_set *set = spec->pod_sets[i];

        if (demand_uncovered(session, queue, set, demand_count(set, draft->shrink)) != NONE)
            return false;
    }
    draft->rows = ARENA_ARRAY(session->scratch, uint32_t, slot_count);
    for (size_t slot = 0; slot < slot_count; slot++) {
        if (!add_flavor(session, draft, slot, room))
            return false;
    }
    return draft->usage.count > 0;
}

bool claim_draft_owned(struct session *session, struct workload *workload, uint32_t shrink,
                       struct claim_draft *out)
{
    *out = (struct claim_draft){workload, shrink};
    return find_flavors(session, out, NULL);
}

bool claim_draft_again(struct session *session, const struct claim *claim, struct claim_draft *out)
{
    const int64_t shrink = amount_min(demand_slack(claim->claimant), claim->spec->shrink);

    *out = (struct claim_draft){claim->claimant, (uint32_t)shrink};
    out->pools.items = claim->spec->pools;
    out->pools.count = claim->spec->n_pools;
    return find_flavors(session, out, &claim->usage);
}
