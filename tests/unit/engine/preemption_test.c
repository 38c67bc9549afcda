/* libberth's counterparts of Kueue's GetTargets, IssuePreemptions, OverrideApply and Target. */
#include <berth/berth.h>

#include "cluster.h"

static struct berth_snapshot *snapshot;
static struct berth_decisions *answer;

static void release(void)
{
    berth_decisions_destroy(answer);
    berth_snapshot_destroy(snapshot);
    free_test_arena();
}

/* Of the victims, `going` has been told to stop. `urgent` is ahead of `w` in line. */
static void read_cluster(void)
{
    pb_snapshot *message = snapshot_of(
        FLAVOR("default") QUEUE("a", "4", "preemption: {withinClusterQueue: LowerPriority}")
            RUNNING("going", "a", "1", "0") RUNNING("r", "a", "1", "1") RUNNING("s", "a", "1", "2")
                PENDING("urgent", "a", "1", "9") PENDING("w", "a", "4", "5")
                    PENDING("meek", "a", "2", "0"));

    for (size_t i = 0; i < message->n_workloads; i++) {
        if (text_equal(message->workloads[i]->name, "going"))
            message->workloads[i]->admission->evicted = true;
    }

    const ProtobufCBinaryData bytes = pb_pack(&test_arena, &message->base);
    cr_assert_eq(berth_snapshot_decode(bytes.data, bytes.len, &snapshot, NULL), BERTH_OK);
}

TestSuite(preemption, .init = read_cluster, .fini = release, .timeout = TIMEOUT_SECONDS);

static const struct berth_decision *plan_for(const char *workload)
{
    berth_decisions_destroy(answer);
    cr_assert_eq(berth_find_targets(snapshot, NULL, NULL, 1, workload, &answer, NULL), BERTH_OK);
    cr_assert_eq(berth_decisions_count(answer), 1);
    return berth_decisions_at(answer, 0);
}

struct evictions {
    struct text calls;
    const char *refused; /* the UID of a target for which the callback fails */
};

static int record(void *context, const struct berth_decision *preemptor,
                  const struct berth_target *target, struct berth_error *err)
{
    struct evictions *evictions = context;

    text_printf(&evictions->calls, "%s for %s; ", berth_target_workload(target),
                berth_decision_workload(preemptor));
    if (text_equal(berth_target_uid(target), evictions->refused))
        return error_set(err, BERTH_UNAVAILABLE, "the API server is away");
    return BERTH_OK;
}

Test(preemption, targets_are_found_whoever_is_ahead_in_line)
{
    const struct berth_decision *decision = plan_for("ns/w");
    const struct berth_target *first = berth_decision_target(decision, 0);

    cr_expect_eq(berth_decision_verdict(decision), BERTH_PREEMPT);
    cr_expect_eq(berth_decision_target_count(decision), 3);
    cr_expect_str_eq(berth_target_workload(first), "ns/going");
    cr_expect_str_eq(berth_target_queue(first), "a");
    cr_expect_str_eq(berth_target_reason(first), BERTH_REASON_IN_CLUSTER_QUEUE);
    cr_expect(berth_target_is_evicted(first));
    expect_contains(berth_target_message(first), "(UID: w, JobUID: UNKNOWN) due to prioritization");
}

Test(preemption, there_are_no_targets_if_none_is_needed_or_none_would_do)
{
    cr_expect_eq(berth_decision_verdict(plan_for("ns/urgent")), BERTH_ADMIT);
    cr_expect_str_eq(berth_decision_reason(plan_for("ns/meek")), "InsufficientQuota");
}

Test(preemption, only_a_pending_workload_has_targets)
{
    cr_expect_eq(berth_find_targets(snapshot, NULL, NULL, 1, "ns/nobody", &answer, NULL),
                 BERTH_NOT_FOUND);
    cr_expect_eq(berth_find_targets(snapshot, NULL, NULL, 1, "ns/r", &answer, NULL),
                 BERTH_FAILED_PRECONDITION);
}

Test(preemption, issuing_skips_those_already_evicted)
{
    struct evictions evictions = {{.arena = &test_arena}, ""};
    size_t issued;

    cr_expect_eq(berth_issue_preemptions(plan_for("ns/w"), record, &evictions, &issued, NULL),
                 BERTH_OK);
    cr_expect_eq(issued, 2);
    cr_expect_str_eq(text_string(&evictions.calls), "ns/r for ns/w; ns/s for ns/w; ");
}

Test(preemption, a_callback_that_fails_is_reported_and_does_not_stop_the_rest)
{
    struct evictions evictions = {{.arena = &test_arena}, "r"};
    struct berth_error err;
    size_t issued;

    cr_expect_eq(berth_issue_preemptions(plan_for("ns/w"), record, &evictions, &issued, &err),
                 BERTH_UNAVAILABLE);
    cr_expect_eq(issued, 1);
    cr_expect_str_eq(err.message, "evicting ns/r: the API server is away");
}

Test(preemption, the_four_reasons_have_kueues_wording)
{
    cr_expect_str_eq(berth_reason_wording("InClusterQueue"), "prioritization in the ClusterQueue");
    cr_expect_str_eq(berth_reason_wording("InCohortReclamation"), "reclamation within the cohort");
    cr_expect_str_eq(berth_reason_wording("InCohortReclaimWhileBorrowing"),
                     "reclamation within the cohort while borrowing");
    cr_expect_str_eq(berth_reason_wording("InCohortFairSharing"), "Fair Sharing within the cohort");
    cr_expect_null(berth_reason_wording("Held"));
}
