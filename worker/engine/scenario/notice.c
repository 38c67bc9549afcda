#include "engine/scenario/notice.h"

#include "engine/turns/ask.h"

struct side {
    pb_queue_standing *standing;
    const char *words;
};

struct herald herald_of(struct session *session, enum eviction_rule rule,
                        const struct job *claimant)
{
    const size_t side_count = rule == EVICT_RECLAIM_POD ? session->model->queues.count : 0;

    return (struct herald){session, rule, claimant,
                           ARENA_ARRAY(session->scratch, struct side, side_count)};
}

/* GPUs, cores and gigabytes, to three decimals. A negative amount has no bound. */
static void add_amounts(struct text *out, const int64_t amounts[COST_WIDTH])
{
    static const char *const units[COST_WIDTH] = {" GPUs, ", " cores and ", " GB"};
    const int64_t megabyte = 1000000;

    for (size_t i = 0; i < COST_WIDTH; i++) {
        const int64_t thousandths =
            i == COST_MEMORY ? amount_add(amount_max(amounts[i], 0), megabyte / 2) / megabyte
                             : amounts[i];

        text_add(out, amounts[i] < 0 ? "unlimited" : amount_format("cpu", thousandths).text);
        text_add(out, units[i]);
    }
}

static const char *describe(struct arena *arena, const struct queue *queue,
                            const pb_queue_standing *standing)
{
    const char *display_name = queue->spec->terms->display_name;
    struct text out = {.arena = arena};
    int64_t allocated[COST_WIDTH];
    int64_t deserved[COST_WIDTH];
    int64_t fair_share[COST_WIDTH];

    text_printf(&out, "%s (priority %d)", display_name[0] != '\0' ? display_name : queue->name,
                queue->spec->terms->priority);
    if (standing == NULL)
        return text_string(&out);

    for (size_t i = 0; i < COST_WIDTH; i++) {
        allocated[i] = standing->resources[i]->allocated;
        deserved[i] = standing->resources[i]->deserved;
        fair_share[i] = standing->resources[i]->fair_share;
    }
    text_add(&out, " has ");
    add_amounts(&out, allocated);
    text_add(&out, "; it deserves ");
    add_amounts(&out, deserved);
    text_add(&out, "; its fair share is ");
    add_amounts(&out, fair_share);
    return text_string(&out);
}

/* The leaf, if the two are siblings; else its parent, if it has one. */
static const struct side *side_of(struct herald *herald, const struct queue *leaf,
                                  const struct queue *other_leaf)
{
    const struct queue *queue =
        leaf->parent != other_leaf->parent && leaf->parent != NULL ? leaf->parent : leaf;
    struct side *side = &herald->sides[queue->index];

    if (side->words == NULL) {
        side->standing = standing_message(herald->session, queue);
        side->words = describe(herald->session->arena, queue, side->standing);
    }
    return side;
}

static void word_reclaim(struct herald *herald, const struct pod *victim, struct eviction *notice)
{
    const struct side *losing = side_of(herald, victim->job->queue, herald->claimant->queue);
    const struct side *gaining = side_of(herald, herald->claimant->queue, victim->job->queue);

    notice->victim_side = losing->standing;
    notice->claimant_side = gaining->standing;
    notice->message =
        arena_printf(herald->session->arena,
                     "Pod %s is evicted for %s, which reclaims a fair share. "
                     "On the pod's side, queue %s. On the other, queue %s",
                     victim->key, herald->claimant->workload->key, losing->words, gaining->words);
}

struct eviction herald_notice(struct herald *herald, const struct pod *victim)
{
    struct arena *arena = herald->session->arena;
    struct eviction notice = {.rule = herald->rule};

    switch (herald->rule) {
    case EVICT_RECLAIM_POD:
        word_reclaim(herald, victim, &notice);
        break;
    case EVICT_CONSOLIDATE:
        notice.message = arena_printf(
            arena, "Pod %s is evicted to be moved, which packs the cluster more tightly",
            victim->key);
        break;
    case EVICT_STALE_GANG:
        notice.message = arena_printf(
            arena, "Pod %s is evicted, as its workload is below its minimum of %u pods",
            victim->key, job_min(victim->job));
        break;
    default:
        notice.message =
            arena_printf(arena, "Pod %s is evicted for %s, which has a higher priority",
                         victim->key, herald->claimant->workload->key);
        break;
    }
    return notice;
}
