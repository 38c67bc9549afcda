#include "cluster.h"
#include "model/undo.h"

SUITE(quota);

static struct model *model_of(const char *manifests)
{
    struct model *model;
    struct berth_error err;

    cr_assert_eq(model_build(&test_arena, snapshot_of(manifests), &(struct request_rules){0}, 1,
                             &model, &err),
                 BERTH_OK, "%s", err.message);
    return model;
}

#define IN_ORG "cohortName: org"
#define IN_TEAM "cohortName: team"
#define TEAM(quota) COHORT("team", "parentName: org, " GROUPS(QUOTA("default", quota)))

/* Each is about the queue a. Amounts are whole cpus. */
static const struct {
    const char *name;
    const char *cluster;
    int available;
    int capacity;
    const char *limiter;
} cases[] = {
    {"alone it has its own quota", QUEUE("a", "4", "") RUNNING("r", "a", "1", "0"), 3, 4, "a"},
    {"usage past the quota leaves nothing", QUEUE("a", "4", "") RUNNING("r", "a", "9", "0"), 0, 4,
     "a"},
    {"it borrows what a sibling leaves idle",
     QUEUE("a", "4", IN_ORG) QUEUE("b", "4", IN_ORG) RUNNING("r", "b", "1", "0"), 7, 8, "org"},
    {"a borrowing limit caps that",
     QUEUE("a", "4, borrowingLimit: 1", IN_ORG) QUEUE("b", "4", IN_ORG), 5, 5, "a"},
    {"so does the sibling's lending limit",
     QUEUE("a", "4", IN_ORG) QUEUE("b", "4, lendingLimit: 1", IN_ORG), 5, 5, "org"},
    {"what it keeps back is its own however much others borrow",
     QUEUE("a", "4, lendingLimit: 1", IN_ORG) QUEUE("b", "0", IN_ORG) RUNNING("r", "b", "1", "0"),
     3, 4, "org"},
    {"a cohort brings quota, and has a borrowing limit of its own",
     TEAM("2, borrowingLimit: 1") QUEUE("a", "1", IN_TEAM) QUEUE("b", "9", IN_ORG), 4, 4, "team"},
    {"a stopped queue still lends",
     QUEUE("a", "1", IN_ORG) QUEUE("b", "2", IN_ORG ", stopPolicy: Hold"), 3, 3, "org"},
};

Test(quota, follows_the_limits_of_the_tree)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *cluster = arena_printf(&test_arena, FLAVOR("default") "%s", cases[i].cluster);
        const struct queue *queue = model_find_queue(model_of(cluster), "a");

        cr_expect_eq(quota_available(queue, 0), cases[i].available * 1000L, "%s", cases[i].name);
        cr_expect_eq(queue->quotas[0].capacity, cases[i].capacity * 1000L, "%s", cases[i].name);
        cr_expect_str_eq(quota_limiter(queue, 0, false)->name, cases[i].limiter, "%s",
                         cases[i].name);
    }
}

Test(quota, reach_is_the_height_of_the_first_cohort_that_covers_a_request)
{
    const struct queue *queue = model_find_queue(
        model_of(FLAVOR("default") TEAM("2") QUEUE("a", "1", IN_TEAM) QUEUE("b", "9", IN_ORG)),
        "a");

    cr_expect_eq(quota_reach(queue, 0, 1000).level, 0);
    cr_expect_eq(quota_reach(queue, 0, 3000).level, 1);
    cr_expect(quota_reach(queue, 0, 3000).inner);
    cr_expect_eq(quota_reach(queue, 0, 3001).level, 2);
    cr_expect_not(quota_reach(queue, 0, 3001).inner);
}

Test(quota, a_share_is_what_is_borrowed_over_the_weight)
{
    const struct model *model =
        model_of(FLAVOR("default") QUEUE("a", "2", IN_ORG ", fairSharing: {weight: 2}")
                     QUEUE("b", "0", IN_ORG ", fairSharing: {weight: 0}") QUEUE("c", "6", IN_ORG)
                         RUNNING("r", "a", "6", "0") RUNNING("s", "b", "1", "0"));
    const struct share weighted = quota_share(model_find_queue(model, "a"));

    cr_expect_eq(weighted.value, 250);
    cr_expect_eq(quota_share(model_find_queue(model, "c")).value, 0);
    cr_expect_gt(share_compare(quota_share(model_find_queue(model, "b")), weighted), 0);
}

Test(quota, huge_amounts_neither_wrap_nor_drift)
{
    struct queue *queue = model_find_queue(
        model_of(FLAVOR("default") QUEUE("a", "8Ei", IN_ORG) QUEUE("b", "8Ei", IN_ORG)), "a");
    const struct usage huge = {&(struct cell_amount){0, AMOUNT_MAX - 5}, 1};
    struct undo_log log = {.arena = &test_arena};

    cr_expect_eq(quota_available(queue, 0), AMOUNT_MAX);
    undo_charge(&log, queue, &huge, CHARGE);

    const size_t mark = undo_mark(&log);
    undo_charge(&log, queue, &huge, CHARGE);
    undo_charge(&log, queue, &huge, CHARGE);
    cr_expect_eq(quota_available(queue, 0), 0);
    undo_rollback(&log, mark);
    cr_expect_eq(quota_available(queue, 0), 5);
    undo_rollback(&log, 0);
    cr_expect_eq(quota_used(queue->parent, 0), 0);
}
