#include "engine/plugins/berth/slots.h"

#include "model/vectors.h"

/* Every score walks the shapes, so only those that ask for the most are kept. */
enum {
    MOST_SHAPES = 32
};

static double slots_in(const struct vacancy *vacancy, const struct slot_shape *shape)
{
    if (vacancy->whole_gpus < shape->gpus)
        return 0;

    double count = vacancy->whole_gpus / shape->gpus;
    for (size_t i = COST_CPU; i <= COST_MEMORY; i++) {
        if (count * shape->cost.of[i] > vacancy->free.of[i])
            count = vacancy->free.of[i] / shape->cost.of[i];
    }
    return (double)amount_of(count);
}

/* After those with at least as much demand, so that ties keep the mix's order. */
static void insert_by_demand(struct slots *slots, struct slot_shape shape, struct arena *arena)
{
    size_t at = slots->count;

    while (at > 0 && slots->items[at - 1].demand < shape.demand)
        at--;
    VECTOR_INSERT(arena, slots, at, shape);
    if (slots->count > MOST_SHAPES)
        slots->count--;
}

static struct slots list_shapes(const struct mix *mix, struct arena *arena)
{
    struct slots slots = {0};
    double total = 0;

    VECTOR_EACH (shape, mix)
        total += shape->pods * shape->cost.of[COST_GPU];
    VECTOR_EACH (shape, mix) {
        const double asked = shape->cost.of[COST_GPU];

        if (shape->part == WHOLE_GPU && asked > WHOLE_GPU)
            insert_by_demand(
                &slots,
                (struct slot_shape){shape->cost, asked / WHOLE_GPU, shape->pods * asked / total},
                arena);
    }
    return slots;
}

struct slots slots_price(const struct cluster *cluster, const struct mix *mix, struct arena *arena)
{
    struct slots slots = list_shapes(mix, arena);
    double supply[MOST_SHAPES] = {0};
    double free_gpus = 0;

    for (size_t n = 0; slots.count > 0 && n < cluster->nodes.count; n++) {
        const struct vacancy vacancy = vacancy_of(cluster, &cluster->nodes.items[n]);

        free_gpus += vacancy.whole_gpus;
        for (size_t i = 0; i < slots.count; i++)
            supply[i] += slots_in(&vacancy, &slots.items[i]);
    }
    for (size_t i = 0; i < slots.count; i++) {
        struct slot_shape *shape = &slots.items[i];
        const double wanted = shape->demand * free_gpus / shape->gpus;

        shape->chance = wanted < supply[i] ? wanted / supply[i] : 1;
    }
    return slots;
}

double slots_wanted(const struct slots *slots, const struct vacancy *vacancy)
{
    double sum = 0;

    VECTOR_EACH (shape, slots)
        sum += shape->chance * shape->cost.of[COST_GPU] * slots_in(vacancy, shape);
    return sum;
}
