#include "replica/worker_metrics.h"

const struct metric metric_decide_duration = {
    "berth_worker_decide_duration_seconds",
    METRIC_HISTOGRAM,
    "Time in the engine, for one snapshot.",
    .buckets = &metric_seconds,
};
const struct metric metric_decision_delay = {
    "berth_worker_decision_delay_seconds",
    METRIC_HISTOGRAM,
    "Time from the storing of a snapshot to the commit of its decisions.",
    .buckets = &metric_seconds,
};
const struct metric metric_failures = {
    "berth_worker_failures_total",
    METRIC_COUNTER,
    "Tries at a snapshot that failed for a cause that waiting will not mend.",
};
const struct metric metric_leases = {
    "berth_worker_leases",
    METRIC_GAUGE,
    "Pools that this worker has.",
};
const struct metric metric_leases_taken = {
    "berth_worker_leases_taken_total",
    METRIC_COUNTER,
    "Leases that this worker has taken.",
};
const struct metric metric_leases_lost = {
    "berth_worker_leases_lost_total",
    METRIC_COUNTER,
    "Leases that ran out while this worker still wanted them.",
};
const struct metric metric_busy_threads = {
    "berth_worker_busy_threads",
    METRIC_GAUGE,
    "Pools that this worker is deciding for right now.",
};
static const struct metric threads = {
    "berth_worker_threads",
    METRIC_GAUGE,
    "Pools that this worker can decide for at once.",
};
static const struct metric commit_duration = {
    "berth_worker_commit_duration_seconds",
    METRIC_HISTOGRAM,
    "Time to compress a commit and have Redis answer it.",
    .buckets = &metric_seconds,
};
static const struct metric commits = {
    "berth_worker_commits_total",
    METRIC_COUNTER,
    "Commits that were tried.",
    {"result"},
};
static const struct metric decisions = {
    "berth_worker_decisions_total",
    METRIC_COUNTER,
    "Decisions that were journaled; a WAIT only when it is new or has changed.",
    {"mode", "verdict", "reason"},
};
static const struct metric evictions = {
    "berth_worker_evictions_total",
    METRIC_COUNTER,
    "Victims that were journaled, and were not leaving already.",
    {"mode", "reason"},
};

enum commit_outcome {
    COMMITTED,
    CONFLICT,
    REFUSED,
    FAILED,
};

static const char *const outcome_names[] = {
    [COMMITTED] = "committed",
    [CONFLICT] = "conflict",
    [REFUSED] = "refused",
    [FAILED] = "failed",
};

void worker_metrics_declare(struct metrics *metrics, size_t thread_count)
{
    static const struct metric *const unlabelled[] = {
        &metric_decide_duration, &metric_decision_delay, &metric_failures,
        &metric_leases_taken,    &metric_leases_lost,    &commit_duration,
    };

    for (size_t i = 0; i < COUNT_OF(unlabelled); i++)
        metrics_declare(metrics, unlabelled[i], NO_LABELS);
    for (size_t i = 0; i < COUNT_OF(outcome_names); i++)
        metrics_declare(metrics, &commits, LABELS(outcome_names[i]));
    metrics_set(metrics, &threads, NO_LABELS, (double)thread_count);
}

void worker_metrics_count_commit(struct metrics *metrics, int status, bool is_conflict,
                                 double seconds)
{
    enum commit_outcome outcome = FAILED;

    if (status == BERTH_OK)
        outcome = COMMITTED;
    else if (status == BERTH_ABORTED)
        outcome = is_conflict ? CONFLICT : REFUSED;
    metrics_add(metrics, &commits, LABELS(outcome_names[outcome]), 1);
    metrics_observe(metrics, &commit_duration, NO_LABELS, seconds);
}

static void count_victims(struct metrics *metrics, const char *mode, pb_target *const *targets,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!targets[i]->already_evicted)
            metrics_add(metrics, &evictions, LABELS(mode, targets[i]->reason), 1);
    }
}

void worker_metrics_count_decisions(struct metrics *metrics, const pb_entry *entry)
{
    static const char *const verdicts[] = {
        [PB_ENUM(VERDICT, ADMIT)] = "admit",
        [PB_ENUM(VERDICT, PREEMPT)] = "preempt",
        [PB_ENUM(VERDICT, WAIT)] = "wait",
    };
    const char *mode = entry->shadow ? "shadow" : "live";
    const pb_decision_set *news = entry->decisions;

    for (size_t i = 0; i < news->n_decisions; i++) {
        const pb_decision *decision = news->decisions[i];

        metrics_add(metrics, &decisions,
                    LABELS(mode, verdicts[decision->verdict], decision->reason), 1);
        count_victims(metrics, mode, decision->targets, decision->n_targets);
    }
    count_victims(metrics, mode, news->evictions, news->n_evictions);
}
