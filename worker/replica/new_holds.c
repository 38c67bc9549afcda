/* The holds that an answer opens.
 *
 * A workload has at most one ADMIT record on the whole of it, and a pod counts in at most one
 * record that places it: the latest. So does a promise that names no pods. Beside those there is a
 * record for each PREEMPT: victims stay marked whatever becomes of a later plan, and even if their
 * preemptor was admitted elsewhere. */
#include "replica/held_pods.h"
#include "replica/holds.h"
#include "wire/workload_index.h"

/* Before any snapshot was taken, so that what has this for its end applies to none. */
enum {
    SUPERSEDED_MS = -1
};

struct opener {
    struct arena *arena;
    int64_t basis_ms;
    VECTOR(pb_hold_record *) records;
    struct workload_index admissions; /* of whole workloads, to their records */
    struct workload_index pods;       /* to the ended_ms of each one's latest placement */
    struct workload_index promises;   /* of workloads, to the promise_ended_ms of the latest */
};

static bool admits_whole_workload(const pb_hold_record *record)
{
    return record->hold->kind == PB_ENUM(HOLD_KIND, ADMIT) && record->n_pod_ended_ms == 0;
}

static void keep_earlier(struct opener *opener, pb_hold_record *record)
{
    VECTOR_PUSH(opener->arena, &opener->records, record);
    if (record->hold->kind == PB_ENUM(HOLD_KIND, FAILED))
        return;
    if (admits_whole_workload(record))
        workload_index_put(&opener->admissions, record->hold->workload, record->hold->uid, record);
    if (hold_record_has_promise(record) && record->promise_ended_ms != SUPERSEDED_MS)
        workload_index_put(&opener->promises, record->hold->workload, record->hold->uid,
                           &record->promise_ended_ms);

    const struct held_pods pods = held_pods_of(opener->arena, record);
    VECTOR_EACH (pod, &pods) {
        if (*pod->ended_ms != SUPERSEDED_MS)
            workload_index_put(&opener->pods, pod->name, pod->uid, pod->ended_ms);
    }
}

static void supersede(struct workload_index *ends, const char *name, const char *uid)
{
    int64_t *ended_ms = workload_index_get(ends, name, uid);

    if (ended_ms != NULL)
        *ended_ms = SUPERSEDED_MS;
}

static void open_hold(struct opener *opener, pb_hold *hold)
{
    pb_hold_record *record = hold_record_new(opener->arena, hold);
    const struct held_pods pods = held_pods_of(opener->arena, record);
    pb_hold_record *replaced = NULL;

    record->basis_ms = opener->basis_ms;
    VECTOR_EACH (pod, &pods)
        supersede(&opener->pods, pod->name, pod->uid);
    supersede(&opener->promises, hold->workload, hold->uid);
    if (admits_whole_workload(record))
        replaced = workload_index_get(&opener->admissions, hold->workload, hold->uid);
    if (replaced != NULL)
        *replaced = *record;
    else
        VECTOR_PUSH(opener->arena, &opener->records, record);
}

static pb_victim *victim_of(struct arena *arena, const pb_target *target)
{
    pb_victim *victim = PB_NEW(arena, victim);

    victim->workload = target->workload;
    victim->uid = target->uid;
    return victim;
}

/* A target that is already evicted is no new eviction, but its room is kept like any other's. */
static pb_hold *hold_on_victims(struct arena *arena, pb_target *const *targets, size_t count)
{
    pb_hold *hold = PB_NEW(arena, hold);
    VECTOR(pb_victim *) victims = {0};

    for (size_t i = 0; i < count; i++) {
        if (targets[i]->n_pods == 0 || targets[i]->whole)
            VECTOR_PUSH(arena, &victims, victim_of(arena, targets[i]));
        for (size_t k = 0; k < targets[i]->n_pods; k++) {
            pb_victim *victim = victim_of(arena, targets[i]);

            victim->pod = targets[i]->pods[k];
            victim->pod_uid = targets[i]->pod_uids[k];
            VECTOR_PUSH(arena, &victims, victim);
        }
    }
    hold->kind = PB_ENUM(HOLD_KIND, PREEMPT);
    hold->victims = victims.items;
    hold->n_victims = victims.count;
    return hold;
}

static void name_workload(pb_hold *hold, const pb_decision *decision)
{
    hold->workload = decision->workload;
    hold->uid = decision->uid;
    hold->queue = decision->queue;
}

static void copy_grant(pb_hold *hold, const pb_decision *decision)
{
    hold->pod_sets = decision->pod_sets;
    hold->n_pod_sets = decision->n_pod_sets;
    hold->usage = decision->usage;
    hold->n_usage = decision->n_usage;
    hold->seats = decision->seats;
    hold->n_seats = decision->n_seats;
}

static void promise_reservations(struct arena *arena, pb_hold *hold, const pb_decision *decision)
{
    hold->pod_sets = ARENA_ARRAY(arena, pb_pod_set_grant *, decision->n_pod_sets);
    for (size_t i = 0; i < decision->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = decision->pod_sets[i];
        if (grant->n_reservations == 0)
            continue;

        pb_pod_set_grant *promise = PB_NEW(arena, pod_set_grant);
        promise->name = grant->name;
        promise->placements = grant->reservations;
        promise->n_placements = grant->n_reservations;
        hold->pod_sets[hold->n_pod_sets++] = promise;
    }
}

static void open_for_decision(struct opener *opener, const pb_decision *decision)
{
    pb_hold *plan = hold_on_victims(opener->arena, decision->targets, decision->n_targets);

    name_workload(plan, decision);
    if (decision->verdict == PB_ENUM(VERDICT, PREEMPT)) {
        copy_grant(plan, decision);
        open_hold(opener, plan);
        return;
    }

    pb_hold *admission = PB_NEW(opener->arena, hold);
    admission->kind = PB_ENUM(HOLD_KIND, ADMIT);
    name_workload(admission, decision);
    copy_grant(admission, decision);
    open_hold(opener, admission);

    promise_reservations(opener->arena, plan, decision);
    if (plan->n_victims + plan->n_pod_sets > 0)
        open_hold(opener, plan);
}

void holds_add(struct arena *arena, pb_hold_table *table, const struct observation *observation,
               const pb_decision_set *decisions)
{
    if (observation->shadow)
        return;

    struct opener opener = {
        .arena = arena,
        .basis_ms = observation->received_ms,
        .admissions = workload_index_in(arena),
        .pods = workload_index_in(arena),
        .promises = workload_index_in(arena),
    };
    for (size_t i = 0; i < table->n_records; i++)
        keep_earlier(&opener, table->records[i]);
    for (size_t i = 0; i < decisions->n_decisions; i++) {
        if (decisions->decisions[i]->verdict != PB_ENUM(VERDICT, WAIT))
            open_for_decision(&opener, decisions->decisions[i]);
    }
    if (decisions->n_evictions > 0)
        open_hold(&opener, hold_on_victims(arena, decisions->evictions, decisions->n_evictions));
    table->records = opener.records.items;
    table->n_records = opener.records.count;
}
