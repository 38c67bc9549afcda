#include "engine/plugins/berth/mix.h"

#include "engine/plugins/berth/vacancy.h"
#include "model/gpus.h"
#include "model/vectors.h"

static int compare_gpu_sizes(const void *left, const void *right, void *unused)
{
    const struct node *a = *(const struct node *const *)left;
    const struct node *b = *(const struct node *const *)right;

    (void)unused;
    return COMPARE(a->gpu_size, b->gpu_size);
}

/* NULL if no node has a GPU. */
static const struct node *node_with_median_gpu(const struct cluster *cluster, struct arena *arena)
{
    VECTOR(const struct node *) nodes = {0};

    VECTOR_EACH (node, &cluster->nodes) {
        if (node->gpu_resource != NONE)
            VECTOR_PUSH(arena, &nodes, node);
    }
    VECTOR_SORT(&nodes, compare_gpu_sizes, NULL);
    return nodes.count > 0 ? nodes.items[nodes.count / 2] : NULL;
}

static struct cost largest_sizes(const struct cluster *cluster)
{
    struct cost largest = {0};

    VECTOR_EACH (node, &cluster->nodes) {
        const struct cost size = vacancy_node_size(cluster, node);

        for (size_t i = 0; i < COST_WIDTH; i++)
            largest.of[i] = greater(largest.of[i], size.of[i]);
    }
    return largest;
}

static struct mix_shape shape_of(const struct pod_kind *kind, const struct node *median)
{
    struct mix_shape shape = {kind->cost, kind_whole_gpus(kind) > 0 ? WHOLE_GPU : 0};

    if (kind->share != NULL) {
        shape.part = median != NULL ? vacancy_part(kind, median) : WHOLE_GPU;
        shape.cost.of[COST_GPU] = (double)shape.part * kind->share->gpu_count;
    }
    return shape;
}

static int compare_shapes(const void *left, const void *right, void *unused)
{
    const struct mix_shape *a = left;
    const struct mix_shape *b = right;

    (void)unused;
    for (size_t i = 0; i < COST_WIDTH; i++) {
        if (a->cost.of[i] != b->cost.of[i])
            return COMPARE(a->cost.of[i], b->cost.of[i]);
    }
    return COMPARE(a->part, b->part);
}

/* Kinds that differ only in labels, queues and the like are one shape. */
static void sort_and_merge(struct mix *mix)
{
    size_t kept = 0;

    VECTOR_SORT(mix, compare_shapes, NULL);
    VECTOR_EACH (shape, mix) {
        if (kept > 0 && compare_shapes(shape, &mix->items[kept - 1], NULL) == 0)
            mix->items[kept - 1].pods += shape->pods;
        else
            mix->items[kept++] = *shape;
    }
    mix->count = kept;
}

struct mix mix_learn(const struct cluster *cluster, struct arena *arena)
{
    const struct node *median = node_with_median_gpu(cluster, arena);
    const struct cost largest = largest_sizes(cluster);
    double *pods_by_kind = ARENA_ARRAY(arena, double, cluster->kinds.count);
    struct mix mix = {0};

    VECTOR_EACH (pod, &cluster->pods) {
        if ((*pod)->state == POD_PENDING || pod_is_present(*pod))
            pods_by_kind[(*pod)->kind->index] += (*pod)->stands_for > 0 ? (*pod)->stands_for : 1;
    }
    VECTOR_EACH (kind, &cluster->kinds) {
        struct mix_shape shape = shape_of(*kind, median);

        shape.pods = pods_by_kind[(*kind)->index];
        if (shape.pods > 0 && shape.part <= WHOLE_GPU && cost_within(shape.cost, largest))
            VECTOR_PUSH(arena, &mix, shape);
    }
    sort_and_merge(&mix);
    return mix;
}

static double square(double x)
{
    return x * x;
}

struct appetite mix_appetite(const struct mix *mix, size_t used, size_t needed,
                             struct cost node_sizes)
{
    struct appetite appetite = {used, needed};
    if (node_sizes.of[used] <= 0 || node_sizes.of[needed] <= 0)
        return appetite;

    /* Every resource that is used is counted in thousandths: this is a pod of one GPU or core. */
    const struct cost prior = cost_add((struct cost){0}, 1000 / node_sizes.of[used], node_sizes);
    struct cost total = prior;

    VECTOR_EACH (shape, mix) {
        if (shape->cost.of[used] > 0)
            total = cost_add(total, shape->pods, shape->cost);
    }
    appetite.reach = total.of[used] / total.of[needed];

    double squares = square(prior.of[needed] * appetite.reach - prior.of[used]);
    VECTOR_EACH (shape, mix) {
        const double *asked = shape->cost.of;

        if (asked[used] > 0)
            squares += shape->pods * square(asked[needed] * appetite.reach - asked[used]);
    }
    appetite.variance = squares / total.of[used];
    return appetite;
}
