/* A workload has at most one ADMIT record. Beside it, it has a record for each PREEMPT: victims
 * stay marked whatever becomes of a later plan, and even if their preemptor was admitted elsewhere.
 * FAILED records are born ended, in the future. */
#include "replica/holds.h"

#include <inttypes.h>

#include "base/amount.h"
#include "base/timestamp.h"
#include "replica/sightings.h"

#define ADMIT PB_ENUM(HOLD_KIND, ADMIT)
#define PREEMPT PB_ENUM(HOLD_KIND, PREEMPT)
#define FAILED PB_ENUM(HOLD_KIND, FAILED)

struct records {
    VECTOR_OF(pb_hold_record *);
};

struct review {
    struct arena *arena;
    const struct observation *seen;
    /* A snapshot that is taken after this shows at least what this one does. */
    int64_t arrived_ms;
    struct sightings sightings;
    struct records kept;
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

/* ended_ms is that of a hold or of a victim: 0 while it is open. */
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

/* A copy of the record's hold, with only the victims that apply to this snapshot. */
static pb_hold *applicable_part(const struct review *review, const pb_hold_record *record)
{
    pb_hold *hold = arena_copy(review->arena, record->hold, sizeof *hold);

    hold->victims = ARENA_ARRAY(review->arena, pb_victim *, record->hold->n_victims);
    hold->n_victims = 0;
    for (size_t i = 0; i < record->hold->n_victims; i++) {
        if (still_applies(review, record->victim_ended_ms[i]))
            hold->victims[hold->n_victims++] = record->hold->victims[i];
    }
    return hold;
}

static bool is_untouched(struct review *review, const pb_victim *victim)
{
    const pb_admission *admission =
        sightings_find(&review->sightings, victim->workload, victim->uid);

    return admission != NULL && !admission->evicted;
}

/* What failed is an ADMIT's flavors, or the eviction of those victims that nothing happened to. */
static void remember_failure(struct review *review, const pb_hold_record *record)
{
    pb_hold *hold = applicable_part(review, record);
    const size_t candidates = hold->n_victims;

    hold->kind = FAILED;
    hold->n_usage = 0;
    hold->n_victims = 0;
    for (size_t i = 0; i < candidates; i++) {
        if (is_untouched(review, hold->victims[i]))
            hold->victims[hold->n_victims++] = hold->victims[i];
    }
    if (record->hold->kind == PREEMPT && hold->n_victims == 0)
        return;

    pb_hold_record *failure = PB_NEW(review->arena, hold_record);
    failure->hold = hold;
    failure->sequence = record->sequence;
    failure->ended_ms = record->reported_ms + FAILURE_MEMORY_MS;
    failure->victim_ended_ms = ARENA_ARRAY(review->arena, int64_t, hold->n_victims);
    failure->n_victim_ended_ms = hold->n_victims;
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
    if (sightings_find(&review->sightings, record->hold->workload, record->hold->uid) != NULL)
        record->ended_ms = review->arrived_ms;
    else if (!settle_by_report(review, record) &&
             review->seen->taken_at_ms > expiry_of(review, record))
        record->ended_ms = expiry_of(review, record);
}

/* A victim is settled when it has gone; when the eviction expires with nothing done; or when it has
 * been terminating for too long. The hold ends with its last victim. So it still applies to the
 * snapshot that shows that one gone, and the preemptor is first in line for the room. */
static void settle_preempt(struct review *review, pb_hold_record *record)
{
    if (settle_by_report(review, record))
        return;

    const int64_t expiry_ms = expiry_of(review, record);
    int64_t last_ended_ms = record->basis_ms;
    bool all_ended = true;

    for (size_t i = 0; i < record->hold->n_victims; i++) {
        const pb_victim *victim = record->hold->victims[i];
        const pb_admission *admission =
            sightings_find(&review->sightings, victim->workload, victim->uid);
        const bool terminating = admission != NULL && admission->evicted;
        const int64_t limit_ms = expiry_ms + (terminating ? review->seen->termination_limit_ms : 0);
        int64_t *ended_ms = &record->victim_ended_ms[i];

        if (*ended_ms == 0 && admission == NULL)
            *ended_ms = review->arrived_ms;
        else if (*ended_ms == 0 && review->seen->taken_at_ms > limit_ms)
            *ended_ms = limit_ms;
        all_ended &= *ended_ms != 0;
        last_ended_ms = amount_max(last_ended_ms, *ended_ms);
    }
    if (all_ended)
        record->ended_ms = last_ended_ms;
}

static void settle(struct review *review, pb_hold_record *record)
{
    if (record->ended_ms != 0 || may_predate(review, record))
        return;
    if (record->hold->kind == ADMIT)
        settle_admit(review, record);
    else
        settle_preempt(review, record);
}

static void keep_or_forget(struct review *review, pb_hold_table *table, pb_hold_record *record)
{
    const bool is_grant = record->hold->kind != FAILED;

    if (record->ended_ms == 0 ||
        review->seen->taken_at_ms <= record->ended_ms + (is_grant ? HOLD_MEMORY_MS : 0))
        VECTOR_PUSH(review->arena, &review->kept, record);
    else if (is_grant)
        table->horizon_ms = amount_max(table->horizon_ms, record->ended_ms);
}

/* What the engine must count of a record, beside the snapshot; NULL if nothing. */
static pb_hold *hold_in_view(struct review *review, const pb_hold_record *record)
{
    const pb_hold *hold = record->hold;

    if (!still_applies(review, record->ended_ms))
        return NULL;
    if (hold->kind != ADMIT ||
        sightings_find(&review->sightings, hold->workload, hold->uid) == NULL)
        return applicable_part(review, record);
    if (may_predate(review, record))
        return sightings_unseen_part(review->arena, &review->sightings, hold);
    return NULL;
}

static pb_ledger_view *view_of(struct review *review)
{
    pb_ledger_view *view = PB_NEW(review->arena, ledger_view);

    view->holds = ARENA_ARRAY(review->arena, pb_hold *, review->kept.count);
    VECTOR_EACH (record, &review->kept) {
        pb_hold *hold = hold_in_view(review, *record);

        if (hold != NULL)
            view->holds[view->n_holds++] = hold;
    }
    return view;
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

/* A target that is already evicted is no new eviction, but its room is kept like any other's. */
static void list_victims(struct arena *arena, pb_hold_record *record, const pb_decision *decision)
{
    pb_hold *hold = record->hold;

    hold->victims = ARENA_ARRAY(arena, pb_victim *, decision->n_targets);
    hold->n_victims = decision->n_targets;
    record->victim_ended_ms = ARENA_ARRAY(arena, int64_t, decision->n_targets);
    record->n_victim_ended_ms = decision->n_targets;
    for (size_t i = 0; i < decision->n_targets; i++) {
        hold->victims[i] = PB_NEW(arena, victim);
        hold->victims[i]->workload = decision->targets[i]->workload;
        hold->victims[i]->uid = decision->targets[i]->uid;
    }
}

static struct workload_index index_admissions(struct arena *arena, const pb_hold_table *table)
{
    struct workload_index admissions = workload_index_in(arena);

    for (size_t i = 0; i < table->n_records; i++) {
        const pb_hold *hold = table->records[i]->hold;

        if (hold->kind == ADMIT)
            workload_index_put(&admissions, hold->workload, hold->uid, table->records[i]);
    }
    return admissions;
}

static pb_hold *hold_for(struct arena *arena, const pb_decision *decision)
{
    pb_hold *hold = PB_NEW(arena, hold);

    hold->kind = decision->verdict == PB_ENUM(VERDICT, ADMIT) ? ADMIT : PREEMPT;
    hold->workload = decision->workload;
    hold->uid = decision->uid;
    hold->queue = decision->queue;
    hold->pod_sets = decision->pod_sets;
    hold->n_pod_sets = decision->n_pod_sets;
    hold->usage = decision->usage;
    hold->n_usage = decision->n_usage;
    return hold;
}

void holds_add(struct arena *arena, pb_hold_table *table, const struct observation *observation,
               const pb_decision_set *decisions)
{
    if (observation->shadow)
        return;

    struct workload_index admissions = index_admissions(arena, table);
    struct records records = {table->records, table->n_records, table->n_records};

    for (size_t i = 0; i < decisions->n_decisions; i++) {
        const pb_decision *decision = decisions->decisions[i];
        if (decision->verdict == PB_ENUM(VERDICT, WAIT))
            continue;

        pb_hold_record *record = PB_NEW(arena, hold_record);
        record->hold = hold_for(arena, decision);
        record->basis_ms = observation->received_ms;

        pb_hold_record *replaced = NULL;
        if (record->hold->kind == ADMIT)
            replaced = workload_index_get(&admissions, decision->workload, decision->uid);
        else
            list_victims(arena, record, decision);
        if (replaced != NULL)
            *replaced = *record;
        else
            VECTOR_PUSH(arena, &records, record);
    }
    table->records = records.items;
    table->n_records = records.count;
}

size_t holds_count_open(const pb_hold_table *table)
{
    size_t count = 0;

    for (size_t i = 0; i < table->n_records; i++)
        count += table->records[i]->ended_ms == 0;
    return count;
}
