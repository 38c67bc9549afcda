/* KAI's quotas and fair shares. A fair share orders queues and allows reclaim; it stops no job that
 * finds idle room. */
#include "engine/plugins/kai/fair_shares.h"

static const struct parameter parameters[] = {
    {"kValue", PARAMETER_NUMERAL, "1"},
    {"relcaimerSaturationMultiplier", PARAMETER_NUMERAL, "1"}, /* so spelt by KAI */
    {NULL},
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct arguments *arguments = &setup->arguments;
    struct fair_shares *shares = ARENA_NEW(session->arena, struct fair_shares);

    shares->session = session;
    shares->saturation_factor =
        greater(1, argument_number(arguments, "relcaimerSaturationMultiplier"));
    fair_shares_divide(shares, at_least_zero(argument_number(arguments, "kValue")));
    return shares;
}

/* One of a queue's bounds, and what counts against it. */
struct bound {
    enum reason reason;
    Berth__V1__Limit limit;
    const struct queue *queue;
    struct cost most;
    struct cost taken;
    bool covers_unasked; /* being over it in a resource that is not asked for is enough */
};

static bool stays_within(const struct bound *bound, struct cost need, struct objection *why)
{
    for (size_t i = 0; i < COST_WIDTH; i++) {
        if (bound->taken.of[i] + need.of[i] <= bound->most.of[i] ||
            (need.of[i] == 0 && !bound->covers_unasked))
            continue;

        *why = (struct objection){
            .reason = bound->reason,
            .limit = bound->limit,
            .limit_at = bound->queue->name,
            .resource = cost_resource_name(i),
            .need = need.of[i],
            .free = bound->most.of[i] - bound->taken.of[i],
            .capacity = bound->most.of[i],
        };
        if (bound->reason == REASON_OVER_LIMIT && bound->most.of[i] == 0)
            why->words =
                "a limit that is not given is 0, and forbids the resource: write -1 for none";
        if (need.of[i] == 0)
            why->words = "the queue is over it already";
        return false;
    }
    return true;
}

static bool is_within_limit(const struct fair_shares *shares, const struct queue *queue,
                            struct cost need, struct objection *why)
{
    const struct bound bound = {REASON_OVER_LIMIT, PB_ENUM(LIMIT, QUEUE_LIMIT), queue,
                                standing_of(shares, queue)->limit, allocated_to(shares, queue)};

    return stays_within(&bound, need, why);
}

static struct bound firm_bound(const struct fair_shares *shares, const struct queue *queue,
                               bool covers_unasked)
{
    return (struct bound){REASON_NON_PREEMPTIBLE_OVER_QUOTA,
                          PB_ENUM(LIMIT, NON_PREEMPTIBLE_QUOTA),
                          queue,
                          standing_of(shares, queue)->deserved,
                          account_of(shares->session->cluster, queue)->firm_cost,
                          covers_unasked};
}

/* Work that may not be evicted stays within quota, at every level. */
static bool may_be_firm(const struct fair_shares *shares, const struct job *job, struct cost need,
                        bool covers_unasked, struct objection *why)
{
    if (job->spec->preemptable)
        return true;
    for (const struct queue *queue = job->queue; queue != NULL; queue = queue->parent) {
        const struct bound bound = firm_bound(shares, queue, covers_unasked);

        if (!stays_within(&bound, need, why))
            return false;
    }
    return true;
}

static bool may_preempt(void *state, const struct job *job, struct cost need, struct objection *why)
{
    return may_be_firm(state, job, need, false, why);
}

static bool is_affordable(void *state, const struct job *job, struct cost need,
                          struct objection *why)
{
    for (const struct queue *queue = job->queue; queue != NULL; queue = queue->parent) {
        if (!is_within_limit(state, queue, need, why))
            return false;
    }
    return may_be_firm(state, job, need, false, why);
}

static bool allows_pod(void *state, const struct pod *pod, struct objection *why)
{
    return is_affordable(state, pod->job, pod->kind->cost, why);
}

static bool may_reclaim(void *state, const struct job *job, struct cost need, struct objection *why)
{
    const struct fair_shares *shares = state;
    const struct bound share = {REASON_OVER_FAIR_SHARE,
                                PB_ENUM(LIMIT, FAIR_SHARE),
                                job->queue,
                                standing_of(shares, job->queue)->fair_share,
                                allocated_to(shares, job->queue),
                                .covers_unasked = true};
    const struct bound firm = firm_bound(shares, job->queue, true);

    return stays_within(&share, need, why) &&
           (job->spec->preemptable || stays_within(&firm, need, why));
}

static bool allows_losses(void *state, const struct bid *claim, const struct loss_list *losses)
{
    return fair_shares_allow_losses(state, claim, losses) &&
           may_be_firm(state, claim->job, claim->cost, true, &(struct objection){0});
}

static const struct standing *standing(void *state, const struct queue *queue)
{
    return standing_of(state, queue);
}

const struct plugin plugin_kai_proportion = {
    .name = "proportion",
    .summary = "holds queues to their limits, and orders them and reclaims by fair share",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_BRANCH_ORDER].order = fair_shares_order,
    .answers[ASK_AFFORDABLE].cost_gate = is_affordable,
    .answers[ASK_ALLOWED].pod_gate = allows_pod,
    .answers[ASK_MAY_PREEMPT].cost_gate = may_preempt,
    .answers[ASK_MAY_RECLAIM].cost_gate = may_reclaim,
    .answers[ASK_FAIR_LOSSES].loss_gate = allows_losses,
    .answers[ASK_STANDING].standing = standing,
};
