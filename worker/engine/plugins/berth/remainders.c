#include "engine/plugins/berth/remainders.h"

#include <math.h>

#include "base/portable_math.h"

/* In thousandths of a GPU: fillings that waste this much more are e times rarer. With less, the
 * factors take more rounds to settle; with more, fillings that waste are tolerated. */
#define SOFTNESS 10.0

/* The fillings assume that shares never stop coming, so to them a new GPU can be as good as one
 * that is half full. This weighs a loss that rises fastest on an empty GPU, to settle such ties. */
#define SPREAD_WEIGHT 0.01

/* The rounds end when the fillings' use of shares is this close to the mix, in total. */
#define CLOSE_ENOUGH 0.002

enum {
    MOST_ROUNDS = 128
};

struct share {
    int size;
    double frequency; /* among the mix's shares */
    double factor;
};

/* Sizes are in steps: the greatest common divisor of the shares. */
struct stock {
    int step;
    int capacity;
    int share_count;
    struct share shares[WHOLE_GPU]; /* from the smallest */

    /* By size, the weight of: leaving that much unused; all ways to fill that much, wholly or not;
     * and all ways to fill it exactly. */
    double unused[WHOLE_GPU + 1];
    double completions[WHOLE_GPU + 1];
    double beginnings[WHOLE_GPU + 1];
};

static int common_divisor(int a, int b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

static void list_shares(const struct mix *mix, struct stock *stock)
{
    double counts[WHOLE_GPU] = {0};
    double total = 0;

    VECTOR_EACH (shape, mix) {
        if (shape->part == 0 || shape->part == WHOLE_GPU)
            continue;

        const double count = shape->pods * shape->cost.of[COST_GPU] / shape->part;
        counts[shape->part] += count;
        total += count;
        stock->step = common_divisor(shape->part, stock->step);
    }
    if (stock->step == 0)
        stock->step = WHOLE_GPU;
    stock->capacity = WHOLE_GPU / stock->step;
    for (int part = stock->step; part < WHOLE_GPU; part += stock->step) {
        if (counts[part] > 0)
            stock->shares[stock->share_count++] =
                (struct share){part / stock->step, counts[part] / total, counts[part] / total};
    }
}

/* Lets each weight also count the ways that put one share before a smaller way. */
static void chain_shares(const struct stock *stock, double *weights)
{
    const struct share *end = stock->shares + stock->share_count;

    for (int size = 0; size < stock->capacity; size++) {
        for (const struct share *share = stock->shares;
             share != end && size + share->size <= stock->capacity; share++)
            weights[size + share->size] += share->factor * weights[size];
    }
}

static void weigh_fillings(struct stock *stock)
{
    for (int size = 0; size <= stock->capacity; size++) {
        stock->completions[size] = stock->unused[size];
        stock->beginnings[size] = size == 0;
    }
    chain_shares(stock, stock->completions);
    chain_shares(stock, stock->beginnings);
}

/* How often the share occurs in all fillings, by their weights. */
static double use_of(const struct stock *stock, const struct share *share)
{
    const int rest = stock->capacity - share->size;
    double sum = 0;

    for (int before = 0; before <= rest; before++)
        sum += stock->beginnings[before] * stock->completions[rest - before];
    return share->factor * sum;
}

/* One round of generalised iterative scaling. Each factor is corrected by the share's part of a
 * GPU, and as no filling has more than a whole, the corrections together cannot overshoot. Returns
 * how far the use was from the mix. */
static double correct_factors(struct stock *stock)
{
    double distance = 0;

    for (int i = 0; i < stock->share_count; i++) {
        struct share *share = &stock->shares[i];
        const double use = use_of(stock, share);

        distance += fabs(use - share->frequency);
        share->factor *=
            portable_exp(portable_log(share->frequency / use) * share->size / stock->capacity);
    }
    return distance;
}

void remainders_price(const struct mix *mix, struct remainders *out)
{
    struct stock stock = {0};

    list_shares(mix, &stock);
    for (int size = 0; size <= stock.capacity; size++)
        stock.unused[size] = portable_exp(-size * stock.step / SOFTNESS);

    weigh_fillings(&stock);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const double distance = correct_factors(&stock);

        weigh_fillings(&stock);
        if (distance < CLOSE_ENOUGH)
            break;
    }

    /* What lies between two steps is lost for certain. */
    for (int free = 0; free <= WHOLE_GPU; free++) {
        const int beyond = free % stock.step;

        out->loss[free] = beyond > 0
                              ? out->loss[free - beyond] + beyond
                              : -SOFTNESS * portable_log(stock.completions[free / stock.step]);
    }
    for (int free = 0; free <= WHOLE_GPU; free++)
        out->loss[free] += SPREAD_WEIGHT * sqrt((double)WHOLE_GPU * (WHOLE_GPU - free));
}
