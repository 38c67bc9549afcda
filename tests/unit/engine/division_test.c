#include "engine/plugins/kai/division.h"

#include "support.h"

SUITE(division);

enum {
    SIBLINGS = 3
};

#define STAKE(deserved, pull, asked, ...)                                                   \
    {                                                                                       \
        .quota = (deserved), .limit = -1, .weight = (pull), .request = (asked), __VA_ARGS__ \
    }

static const struct {
    const char *name;
    double total;
    struct stake stakes[SIBLINGS];
    double shares[SIBLINGS];
} cases[] = {
    {"quotas come first, then weights, then the largest remainder",
     10,
     {STAKE(2, 1, 3), STAKE(1, 1, 9), STAKE(0, 2, 9)},
     {3, 3, 4}},
    {"quotas are not scaled down to the total", 4, {STAKE(3, 1, 9), STAKE(3, 1, 9)}, {3, 3}},
    {"an unbounded quota is the total", 4, {STAKE(-1, 1, 9), STAKE(1, 1, 9)}, {4, 1}},
    {"a weight of 0 gets only its quota", 8, {STAKE(1, 0, 9), STAKE(1, 1, 2)}, {1, 2}},
    {"a limit caps what is wanted",
     8,
     {{.limit = 2, .weight = 1, .request = 9}, STAKE(0, 1, 9)},
     {2, 6}},
    {"a higher priority is served in full first",
     8,
     {STAKE(0, 9, 9), STAKE(0, 1, 6, .priority = 1)},
     {2, 6}},
    {"past usage lowers a weight", 8, {STAKE(0, 1, 9, .past_usage = 0.5), STAKE(0, 1, 9)}, {3, 5}},
    {"of equal remainders the older queue's counts",
     1,
     {STAKE(0, 1, 9, .created_ms = 2), STAKE(0, 1, 9, .created_ms = 1)},
     {0, 1}},
    {"a remainder may give more than is wanted", 1, {STAKE(0, 1, 0.6), STAKE(0, 1, 0.6)}, {1, 0}},
};

Test(division, gives_each_queue_its_share)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct stake *stakes = arena_copy(&test_arena, cases[i].stakes, sizeof cases[i].stakes);
        struct stake_list siblings = {0};

        for (size_t k = 0; k < SIBLINGS; k++)
            VECTOR_PUSH(&test_arena, &siblings, &stakes[k]);
        divide_among(&siblings, cases[i].total, 1);
        for (size_t k = 0; k < SIBLINGS; k++)
            cr_expect_eq(stakes[k].fair_share, cases[i].shares[k], "%s: queue %zu gets %g",
                         cases[i].name, k, stakes[k].fair_share);
    }
}

Test(division, children_divide_their_parents_share)
{
    struct stake stakes[] = {STAKE(0, 1, 20), STAKE(0, 1, 20), STAKE(0, 3, 10), STAKE(0, 1, 10)};
    struct stake_list top = {(struct stake *[]){&stakes[0], &stakes[1]}, 2};

    stakes[0].children = (struct stake_list){(struct stake *[]){&stakes[2], &stakes[3]}, 2};
    divide_among(&top, 16, 1);
    cr_expect_eq(stakes[2].fair_share, 6);
    cr_expect_eq(stakes[3].fair_share, 2);
}
