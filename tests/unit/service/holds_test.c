/* Each story is a pool's life as its holds see it. A step is one snapshot: what it shows, the holds
 * that must apply to it, and what is then decided. Every word names a workload by one letter.
 *
 * A capital is a pod on the one node. Those that are placed belong to the workload g. */
#include "replica/holds.h"
#include "support.h"

SUITE(holds);

enum {
    VALIDITY = 1000,
    SKEW = 100,
    TERMINATION_LIMIT = 5000,
    EXPIRY = 10 + VALIDITY + SKEW, /* of what is decided on a snapshot that arrives at 10 */
};

struct step {
    int64_t taken;
    int64_t received;        /* 0: when it was taken */
    const char *running;     /* "ab" */
    const char *terminating; /* likewise */
    const char *view;        /* "A:a P:p/vw F:a": kind, workload and victims of each hold */
    const char *admit;       /* "ab" */
    const char *preempt;     /* "pvw": the preemptor, then its targets */
    bool shadow;

    /* A report that comes before this step. */
    struct {
        int64_t at;
        uint64_t on_step; /* from 1 */
        char workload;
        bool failed;
    } report;
};

static char *name_of(char letter)
{
    return arena_printf(&test_arena, "ns/%c", letter);
}

static bool is_pod(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static void add_workload(pb_snapshot *snapshot, char *name, bool evicted)
{
    pb_workload *workload = PB_NEW(&test_arena, workload);

    workload->name = name;
    workload->admission = PB_NEW(&test_arena, admission);
    workload->admission->evicted = evicted;
    snapshot->workloads[snapshot->n_workloads++] = workload;
}

static void add_pod(pb_snapshot *snapshot, char *name, bool terminating)
{
    pb_pod *pod = PB_NEW(&test_arena, pod);

    pod->name = name;
    pod->terminating = terminating;
    PB_SET(pod, node, 0);
    snapshot->pods[snapshot->n_pods++] = pod;
}

static void add_running(pb_snapshot *snapshot, const char *letters, bool evicted)
{
    for (; letters != NULL && *letters != '\0'; letters++)
        (is_pod(*letters) ? add_pod : add_workload)(
            snapshot, arena_strndup(&test_arena, letters, 1), evicted);
}

static struct observation observation_of(const struct step *step)
{
    pb_snapshot *snapshot = PB_NEW(&test_arena, snapshot);

    snapshot->namespaces = ARENA_NEW(&test_arena, pb_namespace *);
    snapshot->namespaces[snapshot->n_namespaces++] = PB_NEW(&test_arena, namespace);
    snapshot->namespaces[0]->name = pb_string("ns");
    snapshot->workloads = ARENA_ARRAY(&test_arena, pb_workload *, 26);
    snapshot->pods = ARENA_ARRAY(&test_arena, pb_pod *, 26);
    snapshot->nodes = ARENA_NEW(&test_arena, pb_node *);
    snapshot->nodes[snapshot->n_nodes++] = PB_NEW(&test_arena, node);
    add_running(snapshot, step->running, false);
    add_running(snapshot, step->terminating, true);
    return (struct observation){
        .snapshot = snapshot,
        .taken_at_ms = step->taken,
        .received_ms = step->received != 0 ? step->received : step->taken,
        .skew_ms = SKEW,
        .termination_limit_ms = TERMINATION_LIMIT,
        .shadow = step->shadow,
    };
}

static char **list_of(char *only)
{
    return arena_copy(&test_arena, &only, sizeof only);
}

static void place_pod(pb_decision *decision, char letter)
{
    pb_pod_set_grant *grant = PB_NEW(&test_arena, pod_set_grant);
    pb_placement *placement = PB_NEW(&test_arena, placement);

    placement->pods = list_of(name_of(letter));
    placement->pod_uids = list_of(pb_string(""));
    placement->n_pods = placement->n_pod_uids = 1;
    grant->placements = ARENA_NEW(&test_arena, pb_placement *);
    grant->placements[grant->n_placements++] = placement;
    decision->pod_sets[decision->n_pod_sets++] = grant;
}

/* Pods that follow each other share a decision. */
static pb_decision *add_decision(pb_decision_set *set, char letter, Berth__V1__Verdict verdict)
{
    pb_decision *decision = set->n_decisions > 0 ? set->decisions[set->n_decisions - 1] : NULL;

    if (decision == NULL || decision->n_pod_sets == 0) {
        decision = PB_NEW(&test_arena, decision);
        decision->workload = is_pod(letter) ? name_of('g') : name_of(letter);
        decision->verdict = verdict;
        decision->pod_sets = ARENA_ARRAY(&test_arena, pb_pod_set_grant *, 26);
        decision->targets = ARENA_ARRAY(&test_arena, pb_target *, 26);
        set->decisions[set->n_decisions++] = decision;
    }
    if (is_pod(letter))
        place_pod(decision, letter);
    return decision;
}

static pb_decision_set *decisions_of(const struct step *step)
{
    pb_decision_set *set = PB_NEW(&test_arena, decision_set);

    set->decisions = ARENA_ARRAY(&test_arena, pb_decision *, 26);
    add_decision(set, 'z', PB_ENUM(VERDICT, WAIT));
    for (const char *letter = step->admit; letter != NULL && *letter != '\0'; letter++)
        add_decision(set, *letter, PB_ENUM(VERDICT, ADMIT));
    if (step->preempt == NULL)
        return set;

    pb_decision *decision = add_decision(set, step->preempt[0], PB_ENUM(VERDICT, PREEMPT));
    for (const char *letter = step->preempt + 1; *letter != '\0'; letter++) {
        pb_target *target = PB_NEW(&test_arena, target);

        target->workload = name_of(*letter);
        target->already_evicted = step->terminating != NULL && strchr(step->terminating, *letter);
        target->pods = list_of(target->workload);
        target->pod_uids = list_of(pb_string(""));
        target->n_pods = target->n_pod_uids = is_pod(*letter);
        decision->targets[decision->n_targets++] = target;
    }
    return set;
}

static void take_report(pb_hold_table *table, const struct step *step)
{
    pb_outcome *outcome = PB_NEW(&test_arena, outcome);
    pb_report *report = PB_NEW(&test_arena, report);

    outcome->workload = name_of(step->report.workload);
    outcome->kind =
        step->report.failed ? PB_ENUM(OUTCOME_KIND, FAILED) : PB_ENUM(OUTCOME_KIND, DECLINED);
    report->sequence = step->report.on_step;
    report->reported_ms = step->report.at;
    report->outcomes = arena_copy(&test_arena, &outcome, sizeof outcome);
    report->n_outcomes = 1;
    holds_take_reports(&test_arena, table, &report, 1);
}

static const char *words_for(const pb_ledger_view *view)
{
    static const char kind_letters[] = "?APF";
    struct text words = {.arena = &test_arena};

    for (size_t i = 0; i < view->n_holds; i++) {
        const pb_hold *hold = view->holds[i];

        text_printf(&words, "%s%c:%s", i > 0 ? " " : "", kind_letters[hold->kind],
                    hold->workload + strlen("ns/"));
        for (size_t p = 0; p < hold->n_pod_sets; p++)
            text_add(&words, hold->pod_sets[p]->placements[0]->pods[0] + strlen("ns/"));
        text_add(&words, hold->n_victims > 0 ? "/" : "");
        for (size_t v = 0; v < hold->n_victims; v++)
            text_add(&words, hold->victims[v]->workload + strlen("ns/"));
    }
    return text_string(&words);
}

/* The table goes through its stored form between steps, as it does in Redis. */
static pb_hold_table *play(const struct step *steps, size_t count)
{
    pb_hold_table *table = PB_NEW(&test_arena, hold_table);

    for (size_t i = 0; i < count; i++) {
        const struct observation observation = observation_of(&steps[i]);
        pb_ledger_view *view = NULL;

        if (steps[i].report.at != 0)
            take_report(table, &steps[i]);
        cr_assert_eq(holds_review(&test_arena, table, &observation, &view, NULL), BERTH_OK);
        cr_expect_str_eq(words_for(view), steps[i].view != NULL ? steps[i].view : "",
                         "step %zu has \"%s\"", i + 1, words_for(view));
        holds_add(&test_arena, table, &observation, decisions_of(&steps[i]));

        const ProtobufCBinaryData stored = pb_pack(&test_arena, &table->base);
        cr_assert_eq(pb_unpack(&test_arena, PB_DESCRIPTOR(hold_table), stored.data, stored.len,
                               &table, NULL),
                     BERTH_OK);
        holds_stamp(table, i + 1, observation.received_ms + VALIDITY);
    }
    return table;
}

#define PLAY(...) \
    play((const struct step[]){__VA_ARGS__}, COUNT_OF(((const struct step[]){__VA_ARGS__})))

/* clang-format off */

Test(holds, an_admission_is_held_until_a_snapshot_shows_it)
{
    const pb_hold_table *table = PLAY(
        {10, .admit = "ab"},
        {20, .view = "A:a A:b"},
        {30, .running = "a", .view = "A:b"},
        {40, .view = "A:b"});

    cr_expect_eq(holds_count_open(table), 1);
}

Test(holds, expiry_goes_by_when_the_snapshot_was_taken)
{
    PLAY({10, .admit = "a"},
         {EXPIRY, .received = 99999, .view = "A:a"},
         {EXPIRY + 1, .received = 99999});
}

Test(holds, a_hold_applies_again_to_a_read_that_began_before_the_sighting_arrived)
{
    PLAY({10, .admit = "a"},
         {20, .received = 50, .running = "a"},
         {60, .running = "a"},
         {50, .received = 70, .view = "A:a"},
         {40, .received = 80, .running = "a"},
         {51, .received = 90});
}

Test(holds, an_old_read_of_an_earlier_run_is_no_sighting)
{
    PLAY({8, .received = 10, .admit = "a"},
         {5, .received = 20, .running = "a", .view = "A:a"},
         {30, .view = "A:a"});
}

Test(holds, a_namesake_with_another_uid_is_no_sighting)
{
    pb_hold_table *table = PLAY({10, .admit = "a"});
    const struct observation observation = observation_of(&(struct step){20, .running = "a"});
    pb_ledger_view *view = NULL;

    observation.snapshot->workloads[0]->uid = pb_string("another");
    cr_assert_eq(holds_review(&test_arena, table, &observation, &view, NULL), BERTH_OK);
    cr_expect_str_eq(words_for(view), "A:a");
}

Test(holds, a_second_admission_takes_the_place_of_the_first)
{
    PLAY({10, .admit = "a"},
         {20, .running = "a"},
         {30, .admit = "a"},
         {15, .received = 40, .view = "A:a"},
         {EXPIRY + 1, .view = "A:a"});
}

Test(holds, a_snapshot_older_than_what_is_remembered_is_refused)
{
    pb_hold_table *table = PLAY(
        {10, .admit = "a"},
        {20, .running = "a"},
        {20 + HOLD_MEMORY_MS, .running = "a"},
        {20, .received = 20 + HOLD_MEMORY_MS, .view = "A:a"},
        {21 + HOLD_MEMORY_MS, .running = "a"},
        {21, .received = 30 + HOLD_MEMORY_MS});
    const struct observation too_old = observation_of(&(struct step){20});
    pb_ledger_view *view;

    cr_expect_eq(table->n_records, 0);
    cr_expect_eq(holds_review(&test_arena, table, &too_old, &view, NULL),
                 BERTH_FAILED_PRECONDITION);
}

Test(holds, a_declined_hold_ends_with_the_first_snapshot_taken_after_the_report)
{
    PLAY({10, .admit = "a"},
         {20, .received = 30, .report = {20, 1, 'a'}, .view = "A:a"},
         {21, .received = 40, .admit = "a"},
         {60, .report = {50, 1, 'a'}, .view = "A:a"});
}

Test(holds, a_failed_admission_is_avoided_for_a_while)
{
    PLAY({10, .admit = "a"},
         {30, .report = {20, 1, 'a', .failed = true}, .view = "F:a", .admit = "a"},
         {40, .view = "F:a A:a"},
         {20 + FAILURE_MEMORY_MS, .view = "F:a"},
         {21 + FAILURE_MEMORY_MS});
}

Test(holds, a_snapshot_that_shows_it_running_outweighs_a_report)
{
    PLAY({10, .admit = "a"},
         {30, .report = {20, 1, 'a', .failed = true}, .running = "a"});
}

Test(holds, a_failed_preemption_spares_the_victims_that_nothing_happened_to)
{
    PLAY({10, .running = "vw", .preempt = "pvw"},
         {30, .report = {20, 1, 'p', .failed = true}, .running = "w", .terminating = "v",
          .view = "F:p/w"});
    PLAY({10, .running = "v", .preempt = "pv"},
         {30, .report = {20, 1, 'p', .failed = true}, .terminating = "v"});
}

Test(holds, a_preemption_lasts_until_its_last_victim_has_gone)
{
    PLAY({10, .running = "vw", .preempt = "pvw"},
         {20, .running = "vw", .view = "P:p/vw"},
         {30, .terminating = "w", .view = "P:p/vw"},
         {40, .running = "v", .terminating = "w", .view = "P:p/w"}, /* v has started again */
         {50, .view = "P:p/w", .admit = "p"},
         {60, .view = "A:p"},
         {15, .received = 70, .running = "vw", .view = "P:p/vw A:p"});
}

Test(holds, an_eviction_that_nobody_carried_out_expires)
{
    PLAY({10, .running = "v", .preempt = "pv"},
         {EXPIRY, .running = "v", .view = "P:p/v"},
         {EXPIRY + 1, .running = "v"});
}

Test(holds, a_terminating_victim_is_waited_for_up_to_a_limit)
{
    PLAY({10, .running = "vw", .preempt = "pvw"},
         {EXPIRY + 1, .running = "w", .terminating = "v", .view = "P:p/v"},
         {EXPIRY + TERMINATION_LIMIT, .running = "w", .terminating = "v", .view = "P:p/v"},
         {EXPIRY + TERMINATION_LIMIT + 1, .running = "w", .terminating = "v"});
}

Test(holds, victims_stay_marked_when_their_preemptor_is_admitted_elsewhere)
{
    PLAY({10, .running = "v", .preempt = "pv"},
         {20, .running = "v", .view = "P:p/v", .admit = "p"},
         {30, .running = "v", .view = "P:p/v A:p"},
         {40, .running = "vp", .view = "P:p/v"});
}

Test(holds, a_target_that_is_already_evicted_stays_marked_and_cannot_fail)
{
    PLAY({10, .running = "vw", .preempt = "pv"},
         {20, .running = "w", .terminating = "v", .view = "P:p/v", .preempt = "pvw"},
         {30, .running = "w", .terminating = "v", .view = "P:p/v P:p/vw"},
         {50, .report = {40, 2, 'p', .failed = true}, .running = "w", .terminating = "v",
          .view = "P:p/v F:p/w"});
}

Test(holds, a_report_ends_only_the_plan_that_it_is_about)
{
    PLAY({10, .running = "v", .preempt = "pv"},
         {5, .received = 20, .running = "w", .view = "P:p/v", .preempt = "pw"},
         {40, .report = {30, 2, 'p'}, .running = "v", .view = "P:p/v"});
    PLAY({10, .running = "v", .preempt = "pv"},
         {5, .received = 20, .running = "w", .view = "P:p/v", .preempt = "pw"},
         {40, .report = {30, 1, 'p'}, .running = "vw", .view = "P:p/w"});
}

Test(holds, a_new_plan_does_not_unmark_earlier_victims_for_an_overtaken_read)
{
    PLAY({10, .running = "vw", .preempt = "pv"},
         {20, .running = "w", .view = "P:p/v", .preempt = "pw"},
         {30, .running = "w", .view = "P:p/w"},
         {15, .received = 40, .running = "vw", .view = "P:p/v P:p/w"});
}

Test(holds, placed_pods_end_one_by_one)
{
    const pb_hold_table *table = PLAY(
        {10, .admit = "AB"},
        {20, .running = "A", .view = "A:gB", .admit = "C"},
        {30, .view = "A:gB A:gC"},
        {20, .received = 40, .view = "A:gAB A:gC"},
        {EXPIRY + 1, .view = "A:gC"});

    cr_expect_eq(holds_count_open(table), 1);
}

Test(holds, a_pods_second_placement_takes_the_place_of_its_first)
{
    PLAY({10, .admit = "AB"},
         {20, .running = "A", .view = "A:gB"},
         {30, .view = "A:gB", .admit = "A"},
         {15, .received = 40, .running = "A", .view = "A:gB A:gA"});
}

Test(holds, only_the_pods_that_did_not_start_have_failed)
{
    PLAY({10, .admit = "AB"},
         {30, .report = {20, 1, 'g', .failed = true}, .running = "A", .view = "F:gB"},
         {21 + FAILURE_MEMORY_MS});
    PLAY({10, .admit = "A"},
         {30, .report = {20, 1, 'g', .failed = true}, .running = "A"});
}

Test(holds, a_promise_outlasts_its_victims_until_the_pod_is_placed)
{
    PLAY({10, .running = "V", .terminating = "X", .preempt = "PV"},
         {20, .terminating = "VX", .view = "P:gP/V"},
         {30, .terminating = "X", .view = "P:gP/V"},
         {EXPIRY + 1, .terminating = "X", .view = "P:gP"},
         {EXPIRY + 2, .view = "P:gP", .admit = "P"},
         {EXPIRY + 3, .view = "A:gP"},
         {15, .received = EXPIRY + 4, .running = "V", .view = "P:g/V A:gP"});
}

Test(holds, a_promise_that_is_not_taken_up_ends)
{
    PLAY({10, .terminating = "X", .preempt = "P"},
         {EXPIRY, .view = "P:gP"},
         {EXPIRY + 1, .view = "P:gP"},
         {EXPIRY + 2});
    PLAY({10, .terminating = "X", .preempt = "P"},
         {EXPIRY + TERMINATION_LIMIT, .terminating = "X", .view = "P:gP"},
         {EXPIRY + TERMINATION_LIMIT + 1, .terminating = "X"});
}

Test(holds, a_shadow_pool_holds_nothing)
{
    const pb_hold_table *table = PLAY(
        {10, .shadow = true, .running = "v", .admit = "a", .preempt = "pv"},
        {20, .shadow = true, .running = "v"});

    cr_expect_eq(table->n_records, 0);
}

/* clang-format on */
