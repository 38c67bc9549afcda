/* How holds end, and which of them a snapshot needs. Victims and placed pods end one by one, and
 * their record with the last of them. FAILED records are born ended, in the future. */
#include "replica/holds.h"

#include <inttypes.h>

#include "base/amount.h"
#include "base/timestamp.h"
#include "replica/held_pods.h"
#include "replica/sightings.h"

#define ADMIT PB_ENUM(HOLD_KIND, ADMIT)
#define PREEMPT PB_ENUM(HOLD_KIND, PREEMPT)
#define FAILED PB_ENUM(HOLD_KIND, FAILED)

struct review {
    struct arena *arena;
    const struct observation *seen;
    /* A snapshot that is taken after this shows at least what this one does. */
    int64_t arrived_ms;
    int64_t remember_from_ms; /* grants that ended before this are forgotten */
    struct sightings sightings;
    VECTOR(pb_hold_record *) kept;
};

void holds_stamp(pb_hold_table *table, uint64_t sequence, int64_t valid_until_ms)
{
    for (size_t i = 0; i < table->n_records; i++) {
        if (table->records[i]->sequence == 0) {
            table->records[i]->sequence = sequence;
            table->records[i]->valid_until_ms = valid_until_ms;
        }
    }
}

struct reported {
    int64_t at_ms;
    Berth__V1__OutcomeKind kind;
};

/* With a workload's name, this tells one of its decisions from all others. */
static const char *decision_key(struct arena *arena, uint64_t sequence, const char *uid)
{
    return arena_printf(arena, "%" PRIu64 " %s", sequence, uid);
}

static void index_report(struct arena *arena, struct workload_index *index, const pb_report *report)
{
    for (size_t i = 0; i < report->n_outcomes; i++) {
        const pb_outcome *outcome = report->outcomes[i];
        const char *key = decision_key(arena, report->sequence, outcome->uid);
        const struct reported reported = {report->reported_ms, outcome->kind};

        if (workload_index_get(index, outcome->workload, key) == NULL)
            workload_index_put(index, outcome->workload, key,
                               arena_copy(arena, &reported, sizeof reported));
    }
}

void holds_take_reports(struct arena *arena, pb_hold_table *table, pb_report *const *reports,
                        size_t count)
{
    if (count == 0)
        return;

    struct workload_index first_reports = workload_index_in(arena);
    for (size_t i = 0; i < count; i++)
        index_report(arena, &first_reports, reports[i]);

    for (size_t i = 0; i < table->n_records; i++) {
        pb_hold_record *record = table->records[i];
        const char *key = decision_key(arena, record->sequence, record->hold->uid);
        const struct reported *reported =
            workload_index_get(&first_reports, record->hold->workload, key);

        if (reported != NULL && record->reported_ms == 0) {
            record->reported_ms = reported->at_ms;
            record->outcome = reported->kind;
        }
    }
}

/* ended_ms is that of a hold, a victim or a pod: 0 while it is open. */
static bool still_applies(const struct review *review, int64_t ended_ms)
{
    return ended_ms == 0 || review->seen->taken_at_ms <= ended_ms;
}

/* An overtaken read may show the workload running from an earlier admission, or a victim before it
 * had started. Neither is this decision's outcome. */
static bool may_predate(const struct review *review, const pb_hold_record *record)
{
    return review->seen->taken_at_ms < record->basis_ms;
}

/* After this, nobody acts on the decision any more, by anybody's clock. */
static int64_t expiry_of(const struct review *review, const pb_hold_record *record)
{
    return record->valid_until_ms + review->seen->skew_ms;
}

static bool is_on_pods(const pb_hold_record *record)
{
    return record->n_pod_ended_ms > 0;
}

/* Pods can show on their nodes before the admission does that takes their quota. */
static bool has_started(struct review *review, const pb_hold *hold, const struct held_pod *pod)
{
    return sightings_pod_has_started(&review->sightings, pod->name, pod->uid) &&
           !(hold->kind == ADMIT && hold->n_usage > 0 &&
             sightings_lacks_admission(&review->sightings, hold->workload, hold->uid));
}

static bool is_shown_running(struct review *review, const pb_hold *hold)
{
    return sightings_find(&review->sightings, hold->workload, hold->uid) != NULL;
}

/* For an ADMIT that names no pods. A workload shows its admission before its pods exist, so if they
 * have been given nodes, they must be there too, or else the run must be over. */
static bool shows_outcome(struct review *review, const pb_hold_record *record)
{
    const pb_hold *hold = record->hold;

    if (!is_shown_running(review, hold))
        return record->admitted_ms != 0 && review->seen->taken_at_ms > record->admitted_ms;
    return sightings_bound_pods(&review->sightings, hold->workload, hold->uid) >=
           hold_counted_pods(hold);
}

static void keep_applicable_pods(struct review *review, const pb_hold_record *record, pb_hold *hold)
{
    const struct held_pods pods = held_pods_of(review->arena, record);
    bool *keep = ARENA_ARRAY(review->arena, bool, pods.count);

    for (size_t i = 0; i < pods.count; i++) {
        keep[i] = still_applies(review, *pods.items[i].ended_ms) &&
                  (may_predate(review, record) || !has_started(review, hold, &pods.items[i]));
        hold->partly_started |= !keep[i] && hold->kind == ADMIT && hold->n_usage > 0;
    }
    held_pods_keep(review->arena, hold, keep);
}

/* A copy of the record's hold, with only the victims and pods that apply to this snapshot. */
static pb_hold *applicable_part(struct review *review, const pb_hold_record *record)
{
    pb_hold *hold = arena_copy(review->arena, record->hold, sizeof *hold);

    hold->victims = ARENA_ARRAY(review->arena, pb_victim *, record->hold->n_victims);
    hold->n_victims = 0;
    for (size_t i = 0; i < record->hold->n_victims; i++) {
        if (still_applies(review, record->victim_ended_ms[i]))
            hold->victims[hold->n_victims++] = record->hold->victims[i];
    }
    if (is_on_pods(record))
        keep_applicable_pods(review, record, hold);
    if (!still_applies(review, record->promise_ended_ms))
        hold->n_pod_sets = hold->n_usage = 0;
    return hold;
}

/* What failed is an ADMIT's flavors, or its nodes for the pods that have not started; or the
 * eviction of those victims that nothing happened to. */
static void remember_failure(struct review *review, const pb_hold_record *record)
{
    pb_hold *hold = applicable_part(review, record);
    const size_t candidates = hold->n_victims;

    hold->kind = FAILED;
    hold->n_usage = 0;
    hold->n_victims = 0;
    for (size_t i = 0; i < candidates; i++) {
        if (sightings_of_victim(&review->sightings, hold->victims[i]) == VICTIM_UNTOUCHED)
            hold->victims[hold->n_victims++] = hold->victims[i];
    }
    if (record->hold->kind == PREEMPT ? hold->n_victims == 0
                                      : is_on_pods(record) && hold->n_pod_sets == 0)
        return;

    pb_hold_record *failure = hold_record_new(review->arena, hold);
    failure->sequence = record->sequence;
    failure->ended_ms = record->reported_ms + FAILURE_MEMORY_MS;
    VECTOR_PUSH(review->arena, &review->kept, failure);
}

/* Returns whether the executor's report has ended the hold. */
static bool settle_by_report(struct review *review, pb_hold_record *record)
{
    if (record->reported_ms == 0 || review->seen->taken_at_ms <= record->reported_ms)
        return false;
    record->ended_ms = record->reported_ms;
    if (record->outcome == PB_ENUM(OUTCOME_KIND, FAILED))
        remember_failure(review, record);
    return true;
}

static void settle_admit(struct review *review, pb_hold_record *record)
{
    if (record->admitted_ms == 0 && is_shown_running(review, record->hold))
        record->admitted_ms = review->arrived_ms;
    if (shows_outcome(review, record))
        record->ended_ms = review->arrived_ms;
    else if (!settle_by_report(review, record) &&
             review->seen->taken_at_ms > expiry_of(review, record))
        record->ended_ms = expiry_of(review, record);
}

/* Ends what is open, if the snapshot shows its outcome or was taken after the limit. */
static void settle_part(const struct review *review, int64_t *ended_ms, bool is_shown,
                        int64_t limit_ms)
{
    if (*ended_ms == 0 && is_shown)
        *ended_ms = review->arrived_ms;
    else if (*ended_ms == 0 && review->seen->taken_at_ms > limit_ms)
        *ended_ms = limit_ms;
}

/* The latest of since_ms and the ends; 0 if any of them is. */
static int64_t last_end(int64_t since_ms, const int64_t *ended_ms, size_t count)
{
    for (size_t i = 0; i < count && since_ms != 0; i++)
        since_ms = ended_ms[i] == 0 ? 0 : amount_max(since_ms, ended_ms[i]);
    return since_ms;
}

static void end_with_last_part(pb_hold_record *record)
{
    const int64_t victims_ms =
        last_end(record->basis_ms, record->victim_ended_ms, record->n_victim_ended_ms);

    record->ended_ms = last_end(victims_ms, record->pod_ended_ms, record->n_pod_ended_ms);
    if (hold_record_has_promise(record))
        record->ended_ms = last_end(record->ended_ms, &record->promise_ended_ms, 1);
}

static void settle_placements(struct review *review, pb_hold_record *record)
{
    if (settle_by_report(review, record))
        return;

    const struct held_pods pods = held_pods_of(review->arena, record);
    VECTOR_EACH (pod, &pods)
        settle_part(review, pod->ended_ms, has_started(review, record->hold, pod),
                    expiry_of(review, record));
    end_with_last_part(record);
}

static bool has_leaver_on_its_nodes(const struct review *review, const pb_hold *hold)
{
    for (size_t i = 0; i < hold->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = hold->pod_sets[i];

        for (size_t k = 0; k < grant->n_placements; k++) {
            if (sightings_node_has_leaver(&review->sightings, grant->placements[k]->node))
                return true;
        }
    }
    return false;
}

/* The room may come from pods that are nobody's victims, and a gang needs all of it at once. So
 * promises outlast the expiry while any pod is terminating on any of their nodes, and still apply
 * to the first snapshot that shows none. */
static void settle_promises(struct review *review, pb_hold_record *record)
{
    const struct held_pods pods = held_pods_of(review->arena, record);
    const pb_hold *hold = record->hold;
    const int64_t expiry_ms = expiry_of(review, record);
    const int64_t limit_ms = expiry_ms + review->seen->termination_limit_ms;
    const bool is_over =
        review->seen->taken_at_ms > expiry_ms && !has_leaver_on_its_nodes(review, hold);

    VECTOR_EACH (pod, &pods)
        settle_part(review, pod->ended_ms, is_over || has_started(review, hold, pod), limit_ms);
    if (hold_record_has_promise(record))
        settle_part(review, &record->promise_ended_ms, is_over || is_shown_running(review, hold),
                    limit_ms);
}

/* A victim is settled when it has gone; when the eviction expires with nothing done; or when it has
 * been terminating for too long. The hold still applies to the snapshot that shows the last one
 * gone, so the preemptor is first in line for the room. */
static void settle_preempt(struct review *review, pb_hold_record *record)
{
    if (settle_by_report(review, record))
        return;

    for (size_t i = 0; i < record->hold->n_victims; i++) {
        const enum victim_state state =
            sightings_of_victim(&review->sightings, record->hold->victims[i]);
        const int64_t grace_ms =
            state == VICTIM_TERMINATING ? review->seen->termination_limit_ms : 0;

        settle_part(review, &record->victim_ended_ms[i], state == VICTIM_GONE,
                    expiry_of(review, record) + grace_ms);
    }
    settle_promises(review, record);
    end_with_last_part(record);
}

static void settle(struct review *review, pb_hold_record *record)
{
    if (record->ended_ms != 0 || may_predate(review, record))
        return;
    if (record->hold->kind == PREEMPT)
        settle_preempt(review, record);
    else if (is_on_pods(record))
        settle_placements(review, record);
    else
        settle_admit(review, record);
}

static void keep_or_forget(struct review *review, pb_hold_table *table, pb_hold_record *record)
{
    const bool is_grant = record->hold->kind != FAILED;

    if (record->ended_ms == 0 ||
        record->ended_ms >= (is_grant ? review->remember_from_ms : review->seen->taken_at_ms))
        VECTOR_PUSH(review->arena, &review->kept, record);
    else if (is_grant)
        table->horizon_ms = amount_max(table->horizon_ms, record->ended_ms);
}

/* Adds what the engine must count of a record, beside the snapshot: two holds at most. */
static void add_to_view(struct review *review, const pb_hold_record *record, pb_ledger_view *view)
{
    if (!still_applies(review, record->ended_ms))
        return;

    pb_hold *hold = applicable_part(review, record);
    const bool has_parts = is_on_pods(record) || hold_record_has_promise(record);
    const bool is_in_doubt =
        hold->kind == ADMIT && is_shown_running(review, hold) && may_predate(review, record);
    if (has_parts ? hold->n_pod_sets + hold->n_victims == 0
                  : hold->kind == ADMIT && !is_in_doubt && shows_outcome(review, record))
        return;
    view->holds[view->n_holds++] = hold;

    pb_hold *unseen =
        is_in_doubt ? sightings_unseen_part(review->arena, &review->sightings, hold) : NULL;
    if (unseen != NULL)
        view->holds[view->n_holds++] = unseen;
}

static pb_ledger_view *view_of(struct review *review)
{
    pb_ledger_view *view = PB_NEW(review->arena, ledger_view);

    view->holds = ARENA_ARRAY(review->arena, pb_hold *, 2 * review->kept.count);
    VECTOR_EACH (record, &review->kept)
        add_to_view(review, *record, view);
    return view;
}

/* Notes the snapshot, unless it is being decided again. Returns the time from which to remember. */
static int64_t note_snapshot(struct arena *arena, pb_hold_table *table, int64_t taken_at_ms)
{
    VECTOR(int64_t) recent = {0};
    int64_t earliest_ms = taken_at_ms;

    for (size_t i = 0; i < table->n_recent_taken_at_ms; i++)
        VECTOR_PUSH(arena, &recent, table->recent_taken_at_ms[i]);
    if (recent.count == 0 || recent.items[recent.count - 1] != taken_at_ms)
        VECTOR_PUSH(arena, &recent, taken_at_ms);
    if (recent.count > HOLD_MEMORY_SNAPSHOTS)
        VECTOR_REMOVE(&recent, 0);
    table->recent_taken_at_ms = recent.items;
    table->n_recent_taken_at_ms = recent.count;

    VECTOR_EACH (each_ms, &recent)
        earliest_ms = amount_min(earliest_ms, *each_ms);
    return amount_max(recent.count == HOLD_MEMORY_SNAPSHOTS ? earliest_ms : 0,
                      taken_at_ms - HOLD_MEMORY_MS);
}

int holds_review(struct arena *arena, pb_hold_table *table, const struct observation *observation,
                 pb_ledger_view **view, struct berth_error *err)
{
    if (observation->taken_at_ms <= table->horizon_ms)
        return error_set(err, BERTH_FAILED_PRECONDITION,
                         "the snapshot is too old: it was taken at %s, and what was granted until "
                         "%s has been forgotten",
                         timestamp_format(observation->taken_at_ms).text,
                         timestamp_format(table->horizon_ms).text);

    struct review review = {
        .arena = arena,
        .seen = observation,
        .arrived_ms = amount_max(observation->received_ms, observation->taken_at_ms),
        .remember_from_ms = note_snapshot(arena, table, observation->taken_at_ms),
    };
    if (table->n_records > 0)
        review.sightings = sightings_in(arena, observation->snapshot);
    for (size_t i = 0; i < table->n_records; i++) {
        settle(&review, table->records[i]);
        keep_or_forget(&review, table, table->records[i]);
    }
    table->records = review.kept.items;
    table->n_records = review.kept.count;
    *view = view_of(&review);
    return BERTH_OK;
}

size_t holds_count_open(const pb_hold_table *table)
{
    size_t count = 0;

    for (size_t i = 0; i < table->n_records; i++)
        count += table->records[i]->ended_ms == 0;
    return count;
}
