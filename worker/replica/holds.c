/* A workload has at most one ADMIT record and one PREEMPT record, and may have both: its victims
 * stay marked even if it was admitted elsewhere. FAILED records are born ended, in the future. */
#include "replica/holds.h"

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

/* The records of the ADMIT and the PREEMPT kind, by workload. */
struct grants {
    struct workload_index admits;
    struct workload_index preempts;
};

static struct workload_index *grants_of_kind(struct grants *grants, Berth__V1__HoldKind kind)
{
    return kind == ADMIT ? &grants->admits : &grants->preempts;
}

static void put_grant(struct grants *grants, pb_hold_record *record)
{
    const pb_hold *hold = record->hold;

    workload_index_put(grants_of_kind(grants, hold->kind), hold->workload, hold->uid, record);
}

static struct grants index_grants(struct arena *arena, const pb_hold_table *table)
{
    struct grants grants = {workload_index_in(arena), workload_index_in(arena)};

    for (size_t i = 0; i < table->n_records; i++) {
        if (table->records[i]->hold->kind != FAILED)
            put_grant(&grants, table->records[i]);
    }
    return grants;
}

void holds_stamp(pb_hold_table *table, uint64_t sequence, int64_t valid_until_ms)
{
    for (size_t i = 0; i < table->n_records; i++) {
        if (table->records[i]->sequence == 0) {
            table->records[i]->sequence = sequence;
            table->records[i]->valid_until_ms = valid_until_ms;
        }
    }
}

static void take_outcome(struct workload_index *records, const pb_report *report,
                         const pb_outcome *outcome)
{
    pb_hold_record *record = workload_index_get(records, outcome->workload, outcome->uid);

    if (record != NULL && record->sequence == report->sequence && record->reported_ms == 0) {
        record->reported_ms = report->reported_ms;
        record->outcome = outcome->kind;
    }
}

void holds_take_reports(struct arena *arena, pb_hold_table *table, pb_report *const *reports,
                        size_t count)
{
    if (count == 0)
        return;

    struct grants grants = index_grants(arena, table);
    for (size_t r = 0; r < count; r++) {
        for (size_t i = 0; i < reports[r]->n_outcomes; i++) {
            take_outcome(&grants.admits, reports[r], reports[r]->outcomes[i]);
            take_outcome(&grants.preempts, reports[r], reports[r]->outcomes[i]);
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

static void add_victim(pb_hold_record *record, pb_victim *victim, int64_t ended_ms)
{
    record->hold->victims[record->hold->n_victims++] = victim;
    record->victim_ended_ms[record->n_victim_ended_ms++] = ended_ms;
}

/* A target that is already evicted is no new eviction, but its room is kept like any other's. The
 * victims of the record that this one replaces stay marked for as long as they would have. */
static void list_victims(struct arena *arena, pb_hold_record *record, const pb_decision *decision,
                         const pb_hold_record *replaced)
{
    const size_t earlier = replaced != NULL ? replaced->hold->n_victims : 0;
    struct workload_index targets = workload_index_in(arena);

    record->hold->victims = ARENA_ARRAY(arena, pb_victim *, decision->n_targets + earlier);
    record->victim_ended_ms = ARENA_ARRAY(arena, int64_t, decision->n_targets + earlier);
    for (size_t i = 0; i < decision->n_targets; i++) {
        pb_victim *victim = PB_NEW(arena, victim);

        victim->workload = decision->targets[i]->workload;
        victim->uid = decision->targets[i]->uid;
        add_victim(record, victim, 0);
        workload_index_put(&targets, victim->workload, victim->uid, victim);
    }
    for (size_t i = 0; i < earlier; i++) {
        pb_victim *victim = replaced->hold->victims[i];
        const int64_t ended_ms = replaced->victim_ended_ms[i];

        if (workload_index_get(&targets, victim->workload, victim->uid) == NULL)
            add_victim(record, victim, ended_ms != 0 ? ended_ms : replaced->ended_ms);
    }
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

    struct grants grants = index_grants(arena, table);
    struct records records = {table->records, table->n_records, table->n_records};

    for (size_t i = 0; i < decisions->n_decisions; i++) {
        const pb_decision *decision = decisions->decisions[i];
        if (decision->verdict == PB_ENUM(VERDICT, WAIT))
            continue;

        pb_hold_record *record = PB_NEW(arena, hold_record);
        record->hold = hold_for(arena, decision);
        record->basis_ms = observation->received_ms;

        pb_hold_record *replaced = workload_index_get(grants_of_kind(&grants, record->hold->kind),
                                                      decision->workload, decision->uid);
        if (record->hold->kind == PREEMPT)
            list_victims(arena, record, decision, replaced);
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
