/* What it is worth to keep room on a node for pods of several whole GPUs. A slot is room for one
 * such pod. It counts by the chance that it will be wanted: the slots that its shape would take if
 * the mix filled the free GPUs, over the slots that there are. So the few nodes that can take the
 * largest pods are the last to be broken up. */
#ifndef BERTH_ENGINE_PLUGINS_BERTH_SLOTS_H
#define BERTH_ENGINE_PLUGINS_BERTH_SLOTS_H

#include "engine/plugins/berth/mix.h"
#include "engine/plugins/berth/vacancy.h"

struct slot_shape {
    struct cost cost;
    double gpus;
    double demand; /* its part of the GPUs that the mix asks for */
    double chance;
};

struct slots {
    VECTOR_OF(struct slot_shape);
};

struct slots slots_price(const struct cluster *cluster, const struct mix *mix, struct arena *arena);

/* The thousandths of GPUs in the vacancy's slots, each times its chance. */
double slots_wanted(const struct slots *slots, const struct vacancy *vacancy);

#endif
