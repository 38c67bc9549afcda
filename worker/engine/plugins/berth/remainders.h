/* What the free part of a shared GPU is worth to a mix of shares.
 *
 * Filling GPUs with shares is the cutting-stock problem. Give each way of filling one GPU a weight:
 * the product of a factor for each share in it, and of exp(-what it leaves unused / SOFTNESS). The
 * factors are found such that the fillings, drawn by weight, use each share as often as the mix
 * has it. This is the problem's linear program with an entropy term, and the factors' logarithms
 * are its dual prices: a share that has no partner is dear, and one that fills holes that would
 * exist anyway is cheap.
 *
 * The loss of a remainder is -SOFTNESS times the logarithm of the weight of all ways to fill it.
 * To put a share where the loss rises least is then to put it on the GPU that, in such a packing,
 * is the most likely to get that share next. */
#ifndef BERTH_ENGINE_PLUGINS_BERTH_REMAINDERS_H
#define BERTH_ENGINE_PLUGINS_BERTH_REMAINDERS_H

#include "engine/plugins/berth/mix.h"

struct remainders {
    double loss[WHOLE_GPU + 1]; /* in thousandths of a GPU, by the thousandths that are free */
};

void remainders_price(const struct mix *mix, struct remainders *out);

#endif
