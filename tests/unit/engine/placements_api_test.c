/* The nodes, devices and moves of an answer, through <berth/decisions.h>. */
#include "kai_cluster.h"

KAI_SUITE(placements_api);

static struct berth_decisions *decide(void)
{
    const int64_t in_2026_ms = 1770000000000;
    struct berth_decisions *decisions;

    cr_assert_eq(berth_decide(cluster_snapshot(), NULL, NULL, in_2026_ms, &decisions, NULL),
                 BERTH_OK);
    return decisions;
}

Test(placements_api, a_sharing_pod_is_told_its_gpus)
{
    add_node("n", 2);
    add_queue("q", "", 2);
    add_job((struct test_job){"r", "q", {"n"}, .share = "gpu-fraction: '0.5'", .gpu_id = "uuid"});
    add_job((struct test_job){
        "w", "q", {PENDING_POD}, .share = "gpu-fraction: '0.5', gpu-fraction-num-devices: '2'"});

    struct berth_decisions *decisions = decide();
    const struct berth_decision *decision = berth_decisions_at(decisions, 0);
    const struct berth_placement *placement = berth_decision_placement(decision, 0);
    size_t count;
    const uint32_t *gpus = berth_placement_gpus(placement, &count);

    cr_expect_str_eq(berth_placement_node(placement), "n");
    cr_expect_str_eq(berth_placement_pod(placement, 0), "ns/w-0");
    cr_expect_str_eq(berth_placement_pod_uid(placement, 0), "w-0");
    cr_assert_eq(count, 2);
    cr_expect(gpus[0] == 0 && gpus[1] == 1);
    cr_expect_str_eq(berth_placement_gpu_id(placement, 0), "uuid");
    cr_expect_str_eq(berth_placement_gpu_id(placement, 1), "1");

    cr_expect_null(berth_placement_gpu_id(placement, 2));
    cr_expect_null(berth_placement_pod(placement, 1));
    cr_expect_null(berth_placement_pod_uid(placement, 1));
    cr_expect_null(berth_decision_placement(decision, 1));
    cr_expect_null(berth_decision_reservation(decision, 0));
    berth_decisions_destroy(decisions);
}

Test(placements_api, an_admission_may_reserve_room_and_move_a_pod_for_it)
{
    add_node("large", 4);
    add_node("small", 1);
    add_queue("q", "", 5);
    add_job((struct test_job){"r", "q", {"large"}});
    add_job((struct test_job){"w", "q", {PENDING_POD, PENDING_POD}, .min_pods = 1, .gpus = 2});

    struct berth_decisions *decisions = decide();
    const struct berth_decision *decision = berth_decisions_at(decisions, 0);
    const struct berth_target *target = berth_decision_target(decision, 0);
    size_t count;

    cr_expect_str_eq(berth_placement_pod(berth_decision_placement(decision, 0), 0), "ns/w-0");
    cr_expect_str_eq(berth_placement_pod(berth_decision_reservation(decision, 0), 0), "ns/w-1");
    cr_expect_str_eq(berth_target_pod(target, 0), "ns/r-0");
    cr_expect_str_eq(berth_target_pod_uid(target, 0), "r-0");
    cr_expect_null(berth_target_pod(target, 1));
    cr_expect_null(berth_target_pod_uid(target, 1));
    cr_expect_str_eq(berth_placement_node(berth_target_moved_to(target)), "small");
    berth_placement_gpus(berth_target_moved_to(target), &count);
    cr_expect_eq(count, 0);
    berth_decisions_destroy(decisions);
}

Test(placements_api, a_stale_gang_is_evicted_for_nobody)
{
    add_node("n", 1);
    add_queue("q", "", 1);
    add_job((struct test_job){"r", "q", {"n"}, .min_pods = 2, .is_stale = true});

    struct berth_decisions *decisions = decide();
    const struct berth_target *target = berth_decisions_eviction(decisions, 0);

    cr_expect_str_eq(berth_target_reason(target), "StaleGang");
    cr_expect_null(berth_target_moved_to(target));
    cr_expect_null(berth_decisions_eviction(decisions, 1));
    berth_decisions_destroy(decisions);
}
