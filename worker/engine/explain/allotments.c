/* Queues that share out nodes: what each has, deserves, and may have at most. */
#include "engine/explain/parts.h"
#include "engine/placement/cycle.h"
#include "engine/turns/ask.h"

/* Without a plugin that limits queues, each may have all that the nodes have. */
static struct queue_limits limits_of(struct session *session, const struct queue *queue)
{
    const struct cluster *cluster = session->cluster;
    const struct panelist *judge = first_panelist(session->frame, ASK_QUEUE_LIMITS);
    struct queue_limits limits = {vector_new(cluster, session->scratch), cluster->total,
                                  cluster->total};

    if (judge != NULL)
        judge->answer.limits(judge->member->state, queue, &limits);
    return limits;
}

static void add_limits(struct session *session, const struct queue *queue, pb_queue_state *state)
{
    const struct cluster *cluster = session->cluster;
    const struct queue_limits limits = limits_of(session, queue);
    const struct queue_account *account = account_of(cluster, queue);
    const double *allocated =
        limits.covers_children ? account->allocated_below : account->allocated;

    state->share = limits.share * 1000;
    state->quotas = ARENA_ARRAY(session->arena, pb_quota_state *, cluster->width);
    for (uint32_t i = 0; i < cluster->width; i++) {
        if (!vector_asks(cluster, allocated, i) && !vector_asks(cluster, limits.deserved, i))
            continue;

        pb_quota_state *quota = PB_NEW(session->arena, quota_state);
        quota->resource = pb_string(names_text(&session->model->resources, i));
        quota->nominal = amount_of(limits.deserved[i]);
        quota->used = amount_of(allocated[i]);
        quota->borrowed = amount_max(0, quota->used - quota->nominal);
        quota->free = amount_of(lesser(limits.allowed[i], cluster->total[i]) - allocated[i]);
        quota->ceiling = amount_of(lesser(limits.ceiling[i], cluster->total[i]));
        state->quotas[state->n_quotas++] = quota;
    }
}

void describe_allotment(struct session *session, const struct queue *queue, pb_queue_state *state)
{
    state->on_nodes = true;
    if (queue->spec->terms != NULL)
        state->standing = standing_message(session, queue);
    else
        add_limits(session, queue, state);
}
