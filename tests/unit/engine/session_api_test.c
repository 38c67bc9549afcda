/* KAI's GetAllPendingJobs, IsEnoughGPUsAllocatableForJob and GetMessageOfEviction, through
 * <berth/session.h>. */
#include "cluster.h"
#include "kai_cluster.h"

KAI_SUITE(session_api);

static const char *pending_in(struct berth_session *session)
{
    size_t count;
    const struct berth_job *const *jobs = berth_session_pending_jobs(session, &count);

    return names_of(jobs, count);
}

static const struct berth_pod *first_pod(const struct berth_session *session, const char *job)
{
    return berth_job_pod(job_called(session, job), 0);
}

static bool has_gpus(struct berth_session *session, const char *job, bool real_allocation)
{
    bool answer;

    cr_assert_eq(berth_session_has_gpus_for(session, job_called(session, job), real_allocation,
                                            &answer, NULL),
                 BERTH_OK);
    return answer;
}

Test(session_api, jobs_and_pods_are_described)
{
    add_node("n", 1);
    add_queue("q", "", 4);
    add_job((struct test_job){
        "j", "q", {"n", PENDING_POD, PENDING_POD, GATED_POD}, .priority = 100, .min_pods = 3});
    add_job((struct test_job){"homeless", "missing", {PENDING_POD}});

    const struct berth_session *session = cluster_session();
    const struct berth_job *job = job_called(session, "j");

    cr_expect_str_eq(berth_job_name(job), "ns/j");
    cr_expect_str_eq(berth_job_queue(job), "q");
    cr_expect_eq(berth_job_priority(job), 100);
    cr_expect_not(berth_job_is_preemptible(job));
    cr_expect_eq(berth_job_min_pods(job), 3);
    cr_expect_eq(berth_job_active_pods(job), 1);
    cr_expect_eq(berth_job_pending_pods(job), 2);
    cr_expect_str_eq(berth_pod_name(berth_job_pod(job, 3)), "ns/j-3");
    cr_expect_str_eq(berth_pod_node(berth_job_pod(job, 0)), "n");
    cr_expect_null(berth_pod_node(berth_job_pod(job, 1)));
    cr_expect_null(berth_job_pod(job, 4));
    cr_expect_eq(berth_session_find_job(session, "ns/homeless", &job, NULL), BERTH_NOT_FOUND);
    cr_expect_eq(berth_session_find_job(session, "j", &job, NULL), BERTH_NOT_FOUND);
}

Test(session_api, another_profile_has_no_session)
{
    struct berth_session *session;
    struct berth_policy *policy;
    struct berth_error err;

    add_node("n", 1);
    cr_assert_eq(berth_policy_create("volcano", NULL, &policy, NULL), BERTH_OK);
    cr_expect_eq(berth_session_create(cluster_snapshot(), policy, NULL, 1, &session, &err),
                 BERTH_UNIMPLEMENTED);
    expect_contains(err.message, "volcano");
    berth_policy_destroy(policy);
}

Test(session_api, pending_jobs_have_a_pending_pod_whether_ready_or_not)
{
    add_node("n", 8);
    add_queue("q", "", 8);
    add_job((struct test_job){"unready", "q", {PENDING_POD}, .min_pods = 2});
    add_job((struct test_job){"running", "q", {"n"}});
    add_job((struct test_job){"ready", "q", {PENDING_POD}});
    add_job((struct test_job){"growing", "q", {"n", PENDING_POD}, .min_pods = 1});
    add_job((struct test_job){"gated", "q", {GATED_POD}});

    struct berth_session *session = cluster_session();
    cr_expect_str_eq(pending_in(session), "growing ready unready");
    cr_expect(allocates(session, job_called(session, "ready")));
    cr_expect_not(allocates(session, job_called(session, "ready")));
    cr_expect_not(allocates(session, job_called(session, "unready")));
    cr_expect_str_eq(pending_in(session), "growing unready");
}

Test(session_api, a_session_counts_the_holds_of_its_view)
{
    const ProtobufCBinaryData held = pb_pack(
        &test_arena, message_of(PB_DESCRIPTOR(ledger_view),
                                "{'holds': [{'kind': 'HOLD_KIND_ADMIT', 'podSets': "
                                "[{'placements': [{'node': 'n', 'pods': ['ns/a-0']}]}]}]}"));
    struct berth_ledger_view *view;
    struct berth_session *session;

    add_node("n", 1);
    add_queue("q", "", 8);
    add_job((struct test_job){"a", "q", {PENDING_POD}});
    add_job((struct test_job){"b", "q", {PENDING_POD}});
    cr_assert_eq(berth_ledger_view_decode(held.data, held.len, &view, NULL), BERTH_OK);
    cr_assert_eq(berth_session_create(cluster_snapshot(), NULL, view, 1, &session, NULL), BERTH_OK);
    berth_ledger_view_destroy(view);

    cr_expect_str_eq(pending_in(session), "b");
    cr_expect_not(has_gpus(session, "b", true));
    berth_session_destroy(session);
}

Test(session_api, the_gpu_check_sums_over_ready_nodes_and_ignores_fragmentation)
{
    static const struct {
        struct test_job job;
        bool has_gpus;
    } cases[] = {
        {{"scattered", "q", {PENDING_POD}, .gpus = 2}, true},
        {{"large", "q", {PENDING_POD}, .gpus = 3}, false},
        {{"gang", "q", {PENDING_POD, PENDING_POD, PENDING_POD}}, false},
        {{"elastic", "q", {PENDING_POD, PENDING_POD, PENDING_POD}, .min_pods = 2}, true},
        {{"parts", "q", {PENDING_POD, PENDING_POD, PENDING_POD}, .share = "gpu-fraction: '0.8'"},
         true},
        {{"more", "q", {PENDING_POD, PENDING_POD, PENDING_POD}, .share = "gpu-fraction: '0.81'"},
         false},
        {{"memory", "q", {PENDING_POD}, .share = "gpu-memory: '2400'"}, true},
        {{"more-memory", "q", {PENDING_POD}, .share = "gpu-memory: '2401'"}, false},
    };

    /* 2.4 GPUs are spare. */
    add_node("n1", 1);
    add_node("n2", 2);
    add_cordoned_node("n3", 8);
    add_queue("q", "", 0);
    add_job((struct test_job){"r", "q", {"n2"}, .share = "gpu-fraction: '0.6'", .gpu_id = "0"});
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        add_job(cases[i].job);

    struct berth_session *session = cluster_session();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(has_gpus(session, cases[i].job.name, true), cases[i].has_gpus, "%s",
                     cases[i].job.name);
    cr_expect_not(allocates(session, job_called(session, "scattered")));
}

Test(session_api, an_evicted_pod_frees_its_room_and_is_no_part_of_a_real_step)
{
    add_node("n", 1);
    add_queue("q", "", 1);
    add_job((struct test_job){"r", "q", {"n"}});
    add_job((struct test_job){"w", "q", {PENDING_POD}});

    struct berth_session *session = cluster_session();
    const struct berth_pod *victim = first_pod(session, "r");

    cr_expect_not(has_gpus(session, "w", true));
    cr_expect_not(allocates(session, job_called(session, "w")));
    cr_assert_eq(berth_session_evict(session, victim, NULL), BERTH_OK);
    cr_expect_null(berth_pod_node(victim));
    cr_expect(has_gpus(session, "w", true));
    cr_expect(allocates(session, job_called(session, "w")));
    cr_expect_str_eq(berth_pod_node(first_pod(session, "w")), "n");

    cr_expect(has_gpus(session, "r", true));
    cr_expect_not(has_gpus(session, "r", false));
    cr_expect_eq(berth_session_evict(session, victim, NULL), BERTH_FAILED_PRECONDITION);
}

static struct berth_session *borrower_and_owner(void)
{
    add_node("n", 3);
    add_queue("borrowers", "", 1);
    add_queue("owners", "", 2);
    add_job((struct test_job){"r", "borrowers", {"n"}, .gpus = 3});
    add_job((struct test_job){"w", "owners", {PENDING_POD}});
    return cluster_session();
}

static const char *message_for(struct berth_session *session, const char *action,
                               const struct berth_job *claimant)
{
    const char *message;

    cr_assert_eq(berth_session_eviction_message(session, action, first_pod(session, "r"), claimant,
                                                &message, NULL),
                 BERTH_OK);
    return message;
}

Test(session_api, an_eviction_message_has_the_facts_of_its_action)
{
    struct berth_session *session = borrower_and_owner();
    const struct berth_job *claimant = job_called(session, "w");
    const char *preempt = message_for(session, "preempt", claimant);
    const char *reclaim = message_for(session, "reclaim", claimant);
    const char *consolidation = message_for(session, "consolidation", NULL);

    expect_contains(preempt, "ns/r-0 is evicted for ns/w, which has a higher priority");
    expect_contains(reclaim, "ns/r-0 is evicted for ns/w");
    expect_contains(reclaim, "borrowers (priority 100) has 3 GPUs");
    expect_contains(reclaim, "owners (priority 100) has 0 GPUs");
    expect_contains(consolidation, "ns/r-0 is evicted to be moved");
    cr_expect_str_eq(message_for(session, "allocate", claimant), "");
    cr_expect_eq(berth_session_eviction_message(session, "reclaim", first_pod(session, "r"), NULL,
                                                &reclaim, NULL),
                 BERTH_INVALID_ARGUMENT);
}

Test(session_api, the_message_is_the_one_that_a_decision_has)
{
    struct berth_session *session = borrower_and_owner();
    struct berth_decisions *decisions;

    cr_assert_eq(berth_decide(cluster_snapshot(), NULL, NULL, 1, &decisions, NULL), BERTH_OK);
    cr_expect_str_eq(
        berth_target_message(berth_decision_target(berth_decisions_at(decisions, 0), 0)),
        message_for(session, "reclaim", job_called(session, "w")));
    berth_decisions_destroy(decisions);
}

Test(session_api, a_pod_of_another_session_is_refused)
{
    struct berth_session *session = borrower_and_owner();
    struct berth_session *other;

    cr_assert_eq(berth_session_create(cluster_snapshot(), NULL, NULL, 1, &other, NULL), BERTH_OK);
    cr_expect_eq(berth_session_evict(session, first_pod(other, "r"), NULL), BERTH_INVALID_ARGUMENT);
    cr_expect_eq(berth_session_evict(session, NULL, NULL), BERTH_INVALID_ARGUMENT);
    berth_session_destroy(other);
}
