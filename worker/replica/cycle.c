#include "replica/cycle.h"

#include <inttypes.h>

#include "base/amount.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "engine/engine.h"
#include "ledger/commit.h"
#include "ledger/inputs.h"
#include "replica/holds.h"
#include "replica/news.h"
#include "replica/share.h"
#include "replica/worker_metrics.h"

/* Each conflict means that another pool has committed, so all together make progress. After this
 * many the pool gives way to the worker's others. */
enum {
    CONFLICT_LIMIT = 8
};

static int load_snapshot(struct cycle *cycle, const char *digest, pb_snapshot **out,
                         struct berth_error *err)
{
    if (cycle->hint.len > 0 && digest_matches(digest, cycle->hint))
        return pb_unpack(cycle->arena, PB_DESCRIPTOR(snapshot), cycle->hint.data, cycle->hint.len,
                         out, err);
    return ledger_load_input(cycle->ledger, cycle->arena, digest, PB_DESCRIPTOR(snapshot), out,
                             err);
}

/* Inputs are freed once their generation is out of date, and a failover can lose them with it. */
static int load_inputs(struct cycle *cycle, const struct publication *read, pb_snapshot **snapshot,
                       pb_policy **policy, struct berth_error *err)
{
    int status = load_snapshot(cycle, read->snapshot_digest, snapshot, err);

    if (status == BERTH_OK)
        status = ledger_load_lasting_input(cycle->ledger, cycle->arena, read->policy_digest,
                                           PB_DESCRIPTOR(policy), policy, err);
    if (status != BERTH_NOT_FOUND && status != BERTH_DATA_LOSS)
        return status;

    struct pool_state now;
    TRY(ledger_read_pool(cycle->ledger, cycle->arena, cycle->pool, POOL_SUMMARY, &now, err));
    if (now.newest.generation == read->generation && now.newest.received_ms == read->received_ms)
        return status;
    return error_set(err, BERTH_ABORTED, "the pool has another snapshot by now");
}

static pb_entry *entry_for(const struct cycle *cycle, const struct pool_state *state,
                           const pb_decision_set *answer, const struct commit *commit)
{
    struct arena *arena = cycle->arena;
    pb_entry *entry = PB_NEW(arena, entry);

    entry->format_version = LEDGER_FORMAT;
    entry->engine_version = ENGINE_VERSION;
    entry->pool = pb_string(cycle->pool);
    entry->generation = state->newest.generation;
    entry->taken_at_ms = state->newest.taken_at_ms;
    entry->now_ms = state->newest.now_ms;
    entry->shadow = state->newest.shadow;
    entry->snapshot_digest = pb_string(state->newest.snapshot_digest);
    entry->policy_digest = pb_string(state->newest.policy_digest);
    entry->decisions =
        news_in(arena, answer, (struct waits){commit->waits}, (struct waits){state->waits});
    entry->answer_digest = arena_strdup(arena, digest_of(commit->answer).text);
    entry->previous_sequence = state->sequence;
    entry->worker = pb_string(cycle->worker);
    entry->lease_epoch = cycle->lease.epoch;
    return entry;
}

/* A pool that is decided again mostly gets the same WAITs as before, which are not worth an entry.
 */
static bool is_news(const struct pool_state *state, const pb_entry *entry)
{
    return entry->generation != state->decided_generation ||
           entry->decisions->n_decisions + entry->decisions->n_evictions > 0 ||
           !text_equal(entry->answer_digest, state->answer_digest);
}

/* Brings state->holds up to date, and fills the gauges and the parts of the commit that come of
 * deciding. */
static int decide(struct cycle *cycle, const struct survey *survey, const struct pool_state *state,
                  struct commit *commit, struct pool_gauges *gauges, struct berth_error *err)
{
    struct arena *arena = cycle->arena;
    const struct publication *newest = &state->newest;
    const struct reports *reports = &state->reports;
    pb_snapshot *snapshot = NULL;
    pb_policy *policy = NULL;

    TRY(load_inputs(cycle, newest, &snapshot, &policy, err));

    const struct observation observation = {
        .snapshot = snapshot,
        .taken_at_ms = newest->taken_at_ms,
        .received_ms = newest->received_ms,
        .skew_ms = newest->skew_ms,
        .termination_limit_ms = cycle->rules.termination_limit_ms,
        .shadow = newest->shadow,
    };
    pb_ledger_view *view;
    holds_stamp(state->holds, state->sequence, state->valid_until_ms);
    holds_take_reports(arena, state->holds, reports->items, reports->count);
    TRY(holds_review(arena, state->holds, &observation, &view, err));

    struct share_reading share;
    TRY(share_read(cycle, survey, newest, snapshot, view, &share, err));

    const struct engine_input input = {snapshot, policy, view, newest->now_ms};
    struct engine_output output;
    const double start = clock_steady_seconds();
    TRY(engine_decide(arena, &input, &output, err));
    metrics_observe(cycle->metrics, &metric_decide_duration, NO_LABELS,
                    clock_steady_seconds() - start);
    *gauges = pool_gauges_of(arena, cycle->pool, snapshot, &output, &share.declared_queues);
    holds_add(arena, state->holds, &observation, output.decisions);

    commit->answer = pb_pack(arena, &output.decisions->base);
    commit->waits = waits_of(arena, output.decisions).hashes;
    commit->entry = entry_for(cycle, state, output.decisions, commit);
    commit->view = view;
    commit->holds = state->holds;
    commit->open_holds = holds_count_open(state->holds);
    commit->is_news = is_news(state, commit->entry);
    commit->share = share_update_of(arena, &share, &output);
    commit->reports_taken = reports->count;
    return BERTH_OK;
}

static void log_commit(const struct cycle *cycle, const struct commit *commit, uint64_t sequence,
                       int64_t elapsed_ms)
{
    const pb_decision_set *news = commit->entry->decisions;
    size_t counts[PB_ENUM(VERDICT, WAIT) + 1] = {0};

    for (size_t i = 0; i < news->n_decisions; i++)
        counts[news->decisions[i]->verdict]++;
    log_info(cycle->worker,
             "entry %" PRIu64 ": pool %s, generation %" PRIu64
             ": %zu admitted, %zu preempting, %zu waiting, in %" PRId64 " ms",
             sequence, cycle->pool, cycle->generation, counts[PB_ENUM(VERDICT, ADMIT)],
             counts[PB_ENUM(VERDICT, PREEMPT)], waits_count((struct waits){commit->waits}),
             elapsed_ms);
}

static int commit_and_count(struct cycle *cycle, const struct commit *commit,
                            struct commit_result *result, struct berth_error *err)
{
    const double start = clock_steady_seconds();
    const int status = ledger_commit(cycle->ledger, cycle->arena, commit, result, err);

    worker_metrics_count_commit(cycle->metrics, status, result->is_conflict,
                                clock_steady_seconds() - start);
    if (status == BERTH_OK)
        worker_metrics_count_decisions(cycle->metrics, commit->entry);
    return status;
}

static int try_once(struct cycle *cycle, struct commit_result *result, struct berth_error *err)
{
    const int64_t start_ms = clock_steady_ms();
    struct survey survey;
    struct pool_state state;

    TRY(ledger_survey_pool(cycle->ledger, cycle->arena, cycle->pool,
                           POOL_HOLDS | POOL_WAITS | POOL_REPORTS, &survey, &state, err));
    cycle->generation = state.newest.generation;

    /* Redis's clock tells how long the snapshot has waited so far, and this machine's the rest. */
    const double stored_at = clock_steady_seconds() -
                             (double)amount_max(survey.now_ms - state.newest.received_ms, 0) / 1e3;
    const bool is_undecided = state.decided_generation < state.newest.generation;
    bool is_due = is_undecided;
    if (!is_due && state.newest.generation != 0)
        TRY(ledger_refresh(cycle->ledger, cycle->arena, cycle->pool, &is_due, err));
    if (!is_due)
        return BERTH_OK;

    struct commit commit = {survey.incarnation, cycle->lease, cycle->rules.validity_ms};
    struct pool_gauges *gauges = ARENA_NEW(cycle->arena, struct pool_gauges);
    TRY(decide(cycle, &survey, &state, &commit, gauges, err));
    TRY(commit_and_count(cycle, &commit, result, err));
    cycle->gauges = gauges;
    if (is_undecided)
        metrics_observe(cycle->metrics, &metric_decision_delay, NO_LABELS,
                        clock_steady_seconds() - stored_at);
    if (commit.is_news)
        log_commit(cycle, &commit, result->sequence, clock_steady_ms() - start_ms);
    return BERTH_OK;
}

static int run_guarded(void *context, struct berth_error *err)
{
    struct cycle *cycle = context;
    const struct arena_mark mark = arena_mark(cycle->arena);

    for (int conflicts = 0;; conflicts++) {
        struct commit_result result = {0};
        const int status = try_once(cycle, &result, err);

        if (!result.is_conflict || conflicts == CONFLICT_LIMIT)
            return status;
        arena_rewind(cycle->arena, mark);
    }
}

int cycle_run(struct cycle *cycle, struct berth_error *err)
{
    return arena_guard(cycle->arena, run_guarded, cycle, err);
}
