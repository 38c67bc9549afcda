#include <berth/berth.h>

#include "cluster.h"

SUITE(api);

static const char cluster[] =
    FLAVOR("default") QUEUE("a", "4", "preemption: {withinClusterQueue: LowerPriority}")
        RUNNING("r", "a", "3", "0") PENDING("w", "a", "2", "9");

static struct berth_snapshot *read_snapshot(const char *text)
{
    struct berth_reader *reader;
    struct berth_snapshot *snapshot;

    cr_assert_eq(berth_reader_create(&reader, NULL), BERTH_OK);
    cr_assert_eq(berth_reader_add_text(reader, "in.yaml", text, strlen(text), NULL), BERTH_OK);
    cr_assert_eq(berth_reader_finish(reader, &snapshot, NULL), BERTH_OK);
    berth_reader_destroy(reader);
    return snapshot;
}

Test(api, decisions_outlive_their_inputs)
{
    struct berth_snapshot *snapshot = read_snapshot(cluster);
    struct berth_policy *policy;
    struct berth_decisions *decisions;

    cr_assert_eq(berth_policy_create("kueue", NULL, &policy, NULL), BERTH_OK);
    cr_assert_eq(berth_decide(snapshot, policy, NULL, 1, &decisions, NULL), BERTH_OK);
    berth_snapshot_destroy(snapshot);
    berth_policy_destroy(policy);

    const struct berth_decision *decision = berth_decisions_at(decisions, 0);
    cr_expect_eq(berth_decisions_count(decisions), 1);
    cr_expect_null(berth_decisions_at(decisions, 1));
    cr_expect_null(berth_decisions_warning(decisions, 0));
    cr_expect_eq(berth_decision_verdict(decision), BERTH_PREEMPT);
    cr_expect_str_eq(berth_decision_queue(decision), "a");
    cr_expect_eq(berth_decision_pod_count(decision, "main"), 2);
    cr_expect_eq(berth_decision_pod_count(decision, "other"), 0);
    cr_expect_str_eq(berth_decision_flavor(decision, "main", "cpu"), "default");
    cr_expect_null(berth_decision_flavor(decision, "main", "memory"));

    const struct berth_target *target = berth_decision_target(decision, 0);
    cr_expect_null(berth_decision_target(decision, 1));
    cr_expect_str_eq(berth_target_uid(target), "r");
    cr_expect_str_eq(berth_target_reason(target), "InClusterQueue");
    cr_expect_not(berth_target_is_evicted(target));
    berth_decisions_destroy(decisions);
}

Test(api, a_snapshot_and_a_view_come_from_bytes)
{
    const ProtobufCBinaryData held = pb_pack(
        &test_arena,
        message_of(PB_DESCRIPTOR(ledger_view),
                   "{'holds': [{'kind': 'HOLD_KIND_ADMIT', 'workload': 'ns/w', 'uid': 'w'}]}"));
    struct berth_snapshot *original = read_snapshot(cluster);
    struct berth_snapshot *copy;
    struct berth_ledger_view *view;
    struct berth_decisions *decisions;
    size_t size;
    const void *bytes = berth_snapshot_bytes(original, &size);

    cr_assert_eq(berth_snapshot_decode(bytes, size, &copy, NULL), BERTH_OK);
    cr_assert_eq(berth_ledger_view_decode(held.data, held.len, &view, NULL), BERTH_OK);
    cr_assert_eq(berth_decide(copy, NULL, view, 1, &decisions, NULL), BERTH_OK);
    cr_expect_str_eq(berth_decision_reason(berth_decisions_at(decisions, 0)), "Held");
    berth_decisions_destroy(decisions);
    berth_ledger_view_destroy(view);
    berth_snapshot_destroy(copy);
    berth_snapshot_destroy(original);
}

Test(api, failures_say_why_and_hand_out_nothing)
{
    struct berth_reader *reader;
    struct berth_snapshot *snapshot = NULL;
    struct berth_policy *policy = NULL;
    struct berth_error err;

    cr_expect_eq(berth_policy_create("slurm", NULL, &policy, &err), BERTH_INVALID_ARGUMENT);
    expect_contains(err.message, "unknown profile");
    cr_expect_eq(berth_snapshot_decode("\xff\xff", 2, &snapshot, &err), BERTH_INVALID_ARGUMENT);

    cr_assert_eq(berth_reader_create(&reader, NULL), BERTH_OK);
    cr_expect_eq(berth_reader_add_text(reader, "bad.yaml", "a: [", 4, &err),
                 BERTH_INVALID_ARGUMENT);
    expect_contains(err.message, "bad.yaml:");
    cr_expect_eq(berth_reader_finish(reader, &snapshot, &err), BERTH_FAILED_PRECONDITION);
    berth_reader_destroy(reader);

    cr_expect_null(snapshot);
    cr_expect_null(policy);
}
