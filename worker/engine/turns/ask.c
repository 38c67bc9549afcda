#include "engine/turns/ask.h"

#include <math.h>

bool ask_cost_gate(const struct frame *frame, enum question question, const struct job *job,
                   struct cost cost, struct objection *why)
{
    if (question == ASK_MAY_RECLAIM && frame->panels[question].count == 0) {
        *why = (struct objection){REASON_NOT_TRIED, .words = "no plugin works out fair shares"};
        return false;
    }
    VECTOR_EACH (panelist, &frame->panels[question]) {
        if (!panelist->answer.cost_gate(panelist->member->state, job, cost, why)) {
            why->plugin = panelist->member->plugin->name;
            return false;
        }
    }
    return true;
}

const char *ask_who_protects(const struct frame *frame, enum eviction_rule rule,
                             const struct job *claimant, const struct job *victim, uint32_t taken)
{
    VECTOR_EACH (panelist, &frame->panels[ASK_MAY_TAKE]) {
        if (!panelist->answer.victim_gate(panelist->member->state, rule, claimant, victim, taken))
            return panelist->member->plugin->name;
    }
    return NULL;
}

const char *ask_who_finds_unfair(const struct frame *frame, const struct bid *claim,
                                 const struct loss_list *losses)
{
    VECTOR_EACH (panelist, &frame->panels[ASK_FAIR_LOSSES]) {
        if (!panelist->answer.loss_gate(panelist->member->state, claim, losses))
            return panelist->member->plugin->name;
    }
    return NULL;
}

/* NULL if no plugin works out shares. */
static const struct standing *ask_standing(const struct frame *frame, const struct queue *queue)
{
    const struct panelist *judge = first_panelist(frame, ASK_STANDING);

    return judge != NULL ? judge->answer.standing(judge->member->state, queue) : NULL;
}

static int64_t bound_of(double amount)
{
    return isinf(amount) ? -1 : amount_of(round(amount));
}

pb_queue_standing *standing_message(struct session *session, const struct queue *queue)
{
    const struct standing *standing = ask_standing(session->frame, queue);
    if (standing == NULL)
        return NULL;

    pb_queue_standing *message = PB_NEW(session->arena, queue_standing);
    message->queue = pb_string(queue->name);
    message->priority = queue->spec->terms->priority;
    message->resources = ARENA_ARRAY(session->arena, pb_resource_standing *, COST_WIDTH);
    for (size_t i = 0; i < COST_WIDTH; i++) {
        pb_resource_standing *resource = PB_NEW(session->arena, resource_standing);

        resource->resource = pb_string(cost_resource_name(i));
        resource->allocated = bound_of(account_of(session->cluster, queue)->cost.of[i]);
        resource->fair_share = bound_of(standing->fair_share.of[i]);
        resource->deserved = bound_of(standing->deserved.of[i]);
        resource->limit = bound_of(standing->limit.of[i]);
        resource->requested = bound_of(standing->requested.of[i]);
        message->resources[message->n_resources++] = resource;
    }
    return message;
}
