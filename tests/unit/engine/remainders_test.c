#include "engine/plugins/berth/remainders.h"

#include <math.h>

#include "base/portable_math.h"
#include "support.h"

SUITE(remainders);

enum {
    MOST_SIZES = 4
};

static void add_shares(struct mix *mix, int part, double pods)
{
    VECTOR_PUSH(&test_arena, mix, (struct mix_shape){{{[COST_GPU] = part}}, part, pods});
}

static const struct {
    const char *name;
    struct {
        int part;
        double pods;
    } mix[MOST_SIZES];
    int part;
    int better; /* what is free on the GPU that it should take */
    int worse;
} cases[] = {
    {"an exact fit beats a new GPU", {{500, 9}}, 500, 500, 1000},
    {"where nothing is wasted, the fullest", {{250, 9}}, 250, 500, 750},
    {"a hole that nothing else fits is used first", {{800, 9}, {150, 1}, {300, 9}}, 150, 200, 300},
    {"the fullest GPU is left for the share that fills it", {{300, 9}, {400, 9}}, 300, 700, 400},
    {"a new GPU beats spoiling a pair", {{500, 9}, {333, 9}}, 333, 1000, 500},
    {"a partner goes to the share that needs it", {{700, 9}, {300, 9}, {100, 9}}, 300, 300, 900},
};

Test(remainders, a_share_goes_where_the_mix_has_most_use_for_it)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct mix mix = {0};
        struct remainders prices;

        for (size_t j = 0; j < MOST_SIZES && cases[i].mix[j].part > 0; j++)
            add_shares(&mix, cases[i].mix[j].part, cases[i].mix[j].pods);
        remainders_price(&mix, &prices);

        const double *at_better = &prices.loss[cases[i].better];
        const double *at_worse = &prices.loss[cases[i].worse];
        cr_expect_lt(at_better[-cases[i].part] - *at_better, at_worse[-cases[i].part] - *at_worse,
                     "%s", cases[i].name);
    }
}

Test(remainders, what_no_share_fits_is_lost_whole)
{
    struct mix mix = {0};
    struct remainders prices;

    add_shares(&mix, 300, 5);
    add_shares(&mix, 450, 5);
    remainders_price(&mix, &prices);
    for (int free = 1; free < 300; free++)
        cr_expect_float_eq(prices.loss[free] - prices.loss[free - 1], 1, 0.01);
    cr_expect_lt(prices.loss[300], prices.loss[100]);
}

Test(remainders, lopsided_mixes_have_finite_prices)
{
    static const int parts[] = {1, 2, 7, 333, 500, 501, 998, 999};
    uint64_t dice = 1;

    for (int trial = 0; trial < 30; trial++) {
        struct mix mix = {0};
        struct remainders prices;

        for (uint32_t sizes = random_below(&dice, MOST_SIZES + 1); sizes > 0; sizes--) {
            const int part = parts[random_below(&dice, COUNT_OF(parts))];

            add_shares(&mix, part, random_below(&dice, 2) ? 1 : 4e9);
        }
        remainders_price(&mix, &prices);
        for (int free = 0; free <= WHOLE_GPU; free++)
            cr_assert(isfinite(prices.loss[free]), "trial %d, with %d free", trial, free);
    }
}

Test(remainders, portable_functions_agree_with_the_c_library)
{
    for (int step = -1890; step <= 1890; step++) {
        const double x = 0.37 * step;

        cr_assert_float_eq(portable_exp(x) / exp(x), 1, 1e-12, "exp(%g)", x);
        cr_assert_float_eq(portable_log(exp(x)), x, 1e-12, "log(exp(%g))", x);
    }
}
