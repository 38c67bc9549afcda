/* KAI's JobsOrderByQueues and GetVictimsQueue, through <berth/jobs_order.h>. */
#include "kai_cluster.h"

KAI_SUITE(jobs_order_api);

static struct berth_jobs_order *new_order(struct berth_session *session)
{
    struct berth_jobs_order *order;

    cr_assert_eq(berth_jobs_order_create(session, &order, NULL), BERTH_OK);
    return order;
}

static struct berth_jobs_order *order_with(struct berth_session *session,
                                           enum berth_order_option option, int64_t value)
{
    struct berth_jobs_order *order = new_order(session);

    cr_assert_eq(berth_jobs_order_set(order, option, value, NULL), BERTH_OK);
    return order;
}

static struct berth_jobs_order *filled(struct berth_jobs_order *order,
                                       const struct berth_session *session)
{
    size_t count;
    const struct berth_job *const *jobs = berth_session_jobs(session, &count);

    cr_assert_eq(berth_jobs_order_fill(order, jobs, count, NULL), BERTH_OK);
    return order;
}

static void push(struct berth_jobs_order *order, const struct berth_job *job)
{
    cr_assert_eq(berth_jobs_order_push(order, job, NULL), BERTH_OK);
}

/* Pops all jobs, and destroys the order. If there is a session, each is allocated at its turn. */
static const char *drain(struct berth_jobs_order *order, struct berth_session *allocating)
{
    const size_t count = berth_jobs_order_length(order);
    const struct berth_job **jobs = ARENA_ARRAY(&test_arena, const struct berth_job *, count);

    for (size_t i = 0; i < count; i++) {
        cr_assert_not(berth_jobs_order_is_empty(order));
        cr_assert_eq(berth_jobs_order_length(order), count - i);
        jobs[i] = berth_jobs_order_pop(order);
        cr_assert(allocating == NULL || allocates(allocating, jobs[i]));
    }
    cr_assert(berth_jobs_order_is_empty(order));
    cr_assert_null(berth_jobs_order_pop(order));
    berth_jobs_order_destroy(order);
    return names_of(jobs, count);
}

/* One queue, whose jobs are listed from first to last. */
static struct berth_session *jobs_of_every_sort(void)
{
    add_node("n", 8);
    add_queue("q", "", 8);
    add_job((struct test_job){"firm", "q", {PENDING_POD}, .priority = 100});
    add_job((struct test_job){"ready", "q", {PENDING_POD}, .priority = 40});
    add_job((struct test_job){"unready", "q", {PENDING_POD}, .priority = 30, .min_pods = 2});
    add_job((struct test_job){"running", "q", {"n"}, .priority = 20});
    add_job((struct test_job){"gated", "q", {GATED_POD}, .priority = 10});
    return cluster_session();
}

Test(jobs_order_api, each_option_changes_what_a_fill_yields)
{
    static const struct {
        enum berth_order_option option;
        int64_t value;
        const char *popped;
    } cases[] = {
        {BERTH_ORDER_FILTER_UNREADY, 0, "firm ready unready running gated"},
        {BERTH_ORDER_FILTER_UNREADY, 1, "firm ready running"},
        {BERTH_ORDER_FILTER_NON_PENDING, 1, "firm ready unready"},
        {BERTH_ORDER_FILTER_NON_PREEMPTIBLE, 1, "ready unready running gated"},
        {BERTH_ORDER_FILTER_NON_ACTIVE_ALLOCATED, 1, "running"},
        {BERTH_ORDER_VICTIM_QUEUE, 1, "gated running unready ready firm"},
        {BERTH_ORDER_MAX_JOBS_QUEUE_DEPTH, 2, "firm ready"},
        {BERTH_ORDER_MAX_JOBS_QUEUE_DEPTH, 0, ""},
        {BERTH_ORDER_MAX_JOBS_QUEUE_DEPTH, -1, "firm ready unready running gated"},
    };
    struct berth_session *session = jobs_of_every_sort();

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct berth_jobs_order *order = order_with(session, cases[i].option, cases[i].value);
        const char *popped = drain(filled(order, session), NULL);

        cr_expect_str_eq(popped, cases[i].popped, "case %zu: got %s", i, popped);
    }
}

Test(jobs_order_api, filters_combine_and_a_push_applies_none)
{
    struct berth_session *session = jobs_of_every_sort();
    struct berth_jobs_order *order = order_with(session, BERTH_ORDER_FILTER_UNREADY, 1);

    cr_assert_eq(berth_jobs_order_set(order, BERTH_ORDER_FILTER_NON_PENDING, 1, NULL), BERTH_OK);
    push(filled(order, session), job_called(session, "gated"));
    cr_expect_str_eq(drain(order, NULL), "firm ready gated");
}

Test(jobs_order_api, options_are_known_and_come_before_the_jobs)
{
    struct berth_session *session = jobs_of_every_sort();
    struct berth_jobs_order *order = new_order(session);

    cr_expect_eq(berth_jobs_order_set(order, 99, 1, NULL), BERTH_UNIMPLEMENTED);
    cr_expect_null(berth_jobs_order_pop(order));
    push(order, job_called(session, "ready"));
    cr_expect_eq(berth_jobs_order_set(order, BERTH_ORDER_MAX_JOBS_QUEUE_DEPTH, 0, NULL),
                 BERTH_FAILED_PRECONDITION);
    cr_expect_str_eq(drain(order, NULL), "ready");
}

/* Two equal queues, with three jobs each. */
static struct berth_session *two_teams(const char *node)
{
    static const char *const names[] = {"a1", "a2", "a3", "b1", "b2", "b3"};

    add_node("n", 6);
    add_queue("a", "", 3);
    add_queue("b", "", 3);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_job((struct test_job){names[i], i < 3 ? "a" : "b", {node}});
    return cluster_session();
}

Test(jobs_order_api, queues_take_turns_only_if_what_is_popped_is_allocated)
{
    struct berth_session *session = two_teams(PENDING_POD);

    cr_expect_str_eq(drain(filled(new_order(session), session), NULL), "a1 a2 a3 b1 b2 b3");
    cr_expect_str_eq(drain(filled(new_order(session), session), session), "a1 b1 a2 b2 a3 b3");
}

Test(jobs_order_api, the_depth_holds_for_each_leaf_and_at_each_push)
{
    struct berth_session *session = two_teams(PENDING_POD);
    struct berth_jobs_order *order = order_with(session, BERTH_ORDER_MAX_JOBS_QUEUE_DEPTH, 1);

    push(order, job_called(session, "a2"));
    push(order, job_called(session, "a1"));
    push(order, job_called(session, "a3"));
    push(order, job_called(session, "b3"));
    cr_expect_str_eq(drain(order, NULL), "a1 b3");
}

Test(jobs_order_api, a_job_that_is_pushed_back_brings_its_queue_back_and_is_ranked_anew)
{
    add_node("n", 4);
    add_queue("q", "", 4);
    add_job((struct test_job){"elastic", "q", {PENDING_POD, PENDING_POD}, .min_pods = 1});
    add_job((struct test_job){"younger", "q", {PENDING_POD}});

    struct berth_session *session = cluster_session();
    struct berth_jobs_order *order = new_order(session);
    const struct berth_job *elastic = job_called(session, "elastic");

    push(order, elastic);
    cr_assert(allocates(session, berth_jobs_order_pop(order)));
    push(order, elastic);
    push(order, job_called(session, "younger"));
    cr_expect_str_eq(drain(order, session), "younger elastic");
}

Test(jobs_order_api, only_jobs_in_the_leaves_of_a_whole_tree_go_in)
{
    add_node("n", 4);
    add_queue("top", "", 4);
    add_queue("middle", "top", 4);
    add_queue("leaf", "middle", 4);
    add_queue("orphan", "nowhere", 4);
    add_job((struct test_job){"deep", "leaf", {PENDING_POD}});
    add_job((struct test_job){"inner", "middle", {PENDING_POD}});
    add_job((struct test_job){"lost", "orphan", {PENDING_POD}});

    struct berth_session *session = cluster_session();
    struct berth_jobs_order *order = filled(new_order(session), session);

    push(order, job_called(session, "inner"));
    push(order, job_called(session, "lost"));
    cr_expect_str_eq(drain(order, NULL), "deep");
    cr_expect_not(allocates(session, job_called(session, "inner")));
}

Test(jobs_order_api, a_fill_with_a_job_of_another_session_adds_nothing)
{
    struct berth_session *session = jobs_of_every_sort();
    struct berth_jobs_order *order = new_order(session);
    struct berth_session *other;
    struct berth_error err;

    cr_assert_eq(berth_session_create(cluster_snapshot(), NULL, NULL, 1, &other, NULL), BERTH_OK);

    const struct berth_job *jobs[] = {job_called(session, "firm"), job_called(other, "ready")};
    cr_expect_eq(berth_jobs_order_fill(order, jobs, 2, &err), BERTH_INVALID_ARGUMENT);
    expect_contains(err.message, "ns/ready");
    cr_expect_eq(berth_jobs_order_push(order, NULL, NULL), BERTH_INVALID_ARGUMENT);
    cr_expect_str_eq(drain(order, NULL), "");

    order = filled(new_order(other), other);
    berth_session_destroy(other);
    berth_jobs_order_destroy(order);
}

static const char *victims_of(struct berth_session *session, berth_job_filter *filter,
                              void *context)
{
    struct berth_jobs_order *order;

    cr_assert_eq(berth_victims_queue_create(session, filter, context, &order, NULL), BERTH_OK);
    return drain(order, NULL);
}

Test(jobs_order_api, victims_alternate_between_queues_with_nothing_evicted)
{
    cr_expect_str_eq(victims_of(two_teams("n"), NULL, NULL), "b3 a3 b2 a2 b1 a1");
}

static bool is_outranked(void *priority, const struct berth_job *job)
{
    return berth_job_priority(job) < *(const int32_t *)priority;
}

static bool would_fit(void *session, const struct berth_job *job)
{
    bool has_gpus;

    return berth_session_has_gpus_for(session, job, true, &has_gpus, NULL) == BERTH_OK && has_gpus;
}

Test(jobs_order_api, victims_pass_the_callers_filter_and_have_a_living_pod)
{
    jobs_of_every_sort();
    add_job((struct test_job){"stranded", "q", {"gone"}, .priority = 5});
    add_job((struct test_job){"huge", "q", {PENDING_POD}, .priority = 50, .gpus = 8});

    struct berth_session *session = cluster_session();
    int32_t priority = 30;

    cr_expect_str_eq(victims_of(session, NULL, NULL), "gated running unready ready huge firm");
    cr_expect_str_eq(victims_of(session, is_outranked, &priority), "gated running");
    cr_expect_str_eq(victims_of(session, would_fit, session), "gated running unready ready firm");

    const struct berth_pod *pod = berth_job_pod(job_called(session, "running"), 0);
    cr_assert_eq(berth_session_evict(session, pod, NULL), BERTH_OK);
    cr_expect_str_eq(victims_of(session, is_outranked, &priority), "gated");
}
