/* Keeps a job that has just started from being preempted or reclaimed, down to its minimum. */
#include "engine/turns/bid.h"

struct minruntime {
    int64_t now_ms;
    int64_t preempt_ms;
    int64_t reclaim_ms;
    bool resolves_from_leaf;
};

static const struct parameter parameters[] = {
    {"defaultPreemptMinRuntime", PARAMETER_DURATION, "0s"},
    {"defaultReclaimMinRuntime", PARAMETER_DURATION, "0s"},
    {"reclaimResolveMethod", PARAMETER_TEXT, "lca", "lca queue"},
    {NULL},
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct arguments *arguments = &setup->arguments;
    struct minruntime *plugin = ARENA_NEW(session->arena, struct minruntime);

    *plugin = (struct minruntime){
        .now_ms = session->model->now_ms,
        .preempt_ms = argument_duration_ms(arguments, "defaultPreemptMinRuntime"),
        .reclaim_ms = argument_duration_ms(arguments, "defaultReclaimMinRuntime"),
        .resolves_from_leaf = text_equal(argument_text(arguments, "reclaimResolveMethod"), "queue"),
    };
    return plugin;
}

static int64_t preempt_runtime_ms(const struct minruntime *plugin, const struct queue *queue)
{
    for (; queue != NULL; queue = queue->parent) {
        if (PB_HAS(queue->spec->terms, preempt_min_runtime_ms))
            return queue->spec->terms->preempt_min_runtime_ms;
    }
    return plugin->preempt_ms;
}

static int64_t reclaim_runtime_ms(const struct minruntime *plugin, const struct queue *claimant,
                                  const struct queue *victim)
{
    const struct queue *queue =
        plugin->resolves_from_leaf ? victim : queue_facing(victim, claimant);

    for (; queue != NULL; queue = queue->parent) {
        if (PB_HAS(queue->spec->terms, reclaim_min_runtime_ms))
            return queue->spec->terms->reclaim_min_runtime_ms;
    }
    return plugin->reclaim_ms;
}

static bool may_take(void *state, enum eviction_rule rule, const struct job *claimant,
                     const struct job *victim, uint32_t taken)
{
    const struct minruntime *plugin = state;

    if (rule == EVICT_CONSOLIDATE || victim->spec->last_started_ms == 0)
        return true;

    const int64_t runtime_ms = rule == EVICT_PREEMPT
                                   ? preempt_runtime_ms(plugin, victim->queue)
                                   : reclaim_runtime_ms(plugin, claimant->queue, victim->queue);
    if ((__int128)plugin->now_ms - victim->spec->last_started_ms >= runtime_ms)
        return true;
    if (taken == 0)
        return victim->pods.count > job_min(victim);
    return job_active(victim) + victim->tally.leaving >= (uint64_t)job_min(victim) + taken;
}

const struct plugin plugin_minruntime = {
    .name = "minruntime",
    .summary = "a job keeps its minimum for a while after it has started",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_MAY_TAKE].victim_gate = may_take,
};
