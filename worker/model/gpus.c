#include "model/gpus.h"

#include <math.h>

#include "base/amount.h"
#include "base/golang.h"
#include "base/text.h"
#include "model/build.h"
#include "model/vectors.h"

/* KAI takes a GPU's memory in whole hundreds of MiB, and one hundred if it is not known. */
enum {
    GPU_SIZE_STEP = 100
};

/* Far beyond any GPU, and small enough that no sum of parts overflows. */
#define LARGEST_PART ((int64_t)1 << 32)

bool resource_is_gpu(const char *name)
{
    return text_equal(name, "nvidia.com/gpu") || text_equal(name, "amd.com/gpu");
}

void gpus_describe_node(const struct cluster *cluster, struct node *node)
{
    const int64_t mib = amount_min(node->spec->gpu_memory_mib, LARGEST_PART - 1);

    node->gpu_units_per_mib = cluster->has_exact_gpu_shares ? WHOLE_GPU : 1;
    node->gpu_size = cluster->has_exact_gpu_shares
                         ? WHOLE_GPU * amount_max(mib, 1)
                         : amount_max(mib - mib % GPU_SIZE_STEP, GPU_SIZE_STEP);
    node->gpu_resource = NONE;
    VECTOR_EACH (resource, &cluster->gpu_resources) {
        if (node->allocatable[*resource] > node->gpu_count) {
            node->gpu_resource = *resource;
            node->gpu_count = node->allocatable[*resource];
        }
    }
}

int64_t gpu_part(const struct pod_kind *kind, const struct node *node)
{
    const pb_gpu_share *share = kind->share;

    if (share->fraction == 0)
        return amount_min(share->memory_mib, LARGEST_PART) * node->gpu_units_per_mib;
    if (node->gpu_units_per_mib == WHOLE_GPU)
        return gpu_fraction_thousandths(share->fraction) * (node->gpu_size / WHOLE_GPU);
    return amount_max(1, (int64_t)(share->fraction * (double)node->gpu_size));
}

int64_t gpu_fraction_thousandths(double fraction)
{
    /* 0.07 times 1000 is a little more than 70. */
    return fraction > 0 ? amount_max(1, (int64_t)ceil(fraction * WHOLE_GPU - 1e-6)) : 0;
}

double gpu_thousandths(const struct node *node, int64_t part)
{
    const int64_t hundredths = (100 * part + node->gpu_size - 1) / node->gpu_size;

    return 10 * (double)hundredths;
}

bool pod_spec_is_on_gpus_of(const pb_pod *pod, const pb_placement *placement)
{
    size_t matches = 0;

    for (size_t i = 0; i < placement->n_gpu_ids; i++) {
        for (size_t k = 0; k < pod->n_gpu_ids; k++)
            matches += text_equal(placement->gpu_ids[i], pod->gpu_ids[k]);
    }
    return matches == placement->n_gpu_ids;
}

double node_future_gpus(const struct node *node)
{
    return node->gpu_resource != NONE ? node_future(node, node->gpu_resource) : 0;
}

double node_idle_gpus(const struct node *node)
{
    return node->gpu_resource != NONE ? node_room(node, node->gpu_resource, ROOM_IDLE) : 0;
}

double gpus_with_room(const struct node *node, const struct pod_kind *kind, enum room least)
{
    const int64_t part = gpu_part(kind, node);

    if (node->gpu_resource == NONE || part > node->gpu_size)
        return 0;

    double count = at_least_zero(node_room(node, node->gpu_resource, least));
    VECTOR_EACH (gpu, &node->shared_gpus)
        count += least == ROOM_IDLE ? gpu_has_idle_room(*gpu, node, part)
                                    : gpu_has_room(*gpu, node, part);
    return count;
}

static void count_as_whole(struct node *node, const struct gpu *gpu, int sign)
{
    const bool is_kept = gpu->placed + gpu->reserved > 0;

    if (node->gpu_resource == NONE)
        return;
    if (gpu->placed + gpu->leaving > 0)
        node->used[node->gpu_resource] += sign;
    else if (is_kept)
        node->reserved[node->gpu_resource] += sign;
    if (gpu->leaving > 0 && !is_kept)
        node->freeing[node->gpu_resource] += sign;
}

void gpus_enter(const struct pod *pod, int sign)
{
    const int64_t change = sign * gpu_part(pod->kind, pod->node);

    for (uint32_t i = 0; i < pod->kind->share->gpu_count; i++) {
        struct gpu *gpu = pod->gpus[i];

        count_as_whole(pod->node, gpu, -1);
        if (pod->state == POD_PLACED)
            gpu->placed += change;
        else if (pod->state == POD_RESERVED)
            gpu->reserved += change;
        else
            gpu->leaving += change;
        count_as_whole(pod->node, gpu, 1);
    }
}

static bool is_empty(const struct gpu *gpu)
{
    return gpu->placed + gpu->leaving + gpu->reserved == 0;
}

static bool is_promise(const struct gpu *gpu)
{
    return gpu->placed + gpu->leaving == 0;
}

static struct gpu *add_gpu(struct cluster *cluster, struct node *node, const char *id)
{
    struct gpu *gpu = ARENA_NEW(cluster->arena, struct gpu);

    *gpu = (struct gpu){id, NONE, (uint32_t)node->shared_gpus.count};
    VECTOR_PUSH(cluster->arena, &node->shared_gpus, gpu);
    return gpu;
}

static void make_room_for_gpus(struct cluster *cluster, struct pod *pod)
{
    BERTH_ASSERT(pod->node == NULL);
    if (pod->gpus == NULL)
        pod->gpus = ARENA_ARRAY(cluster->arena, struct gpu *, pod->kind->share->gpu_count);
}

void gpus_assign(struct cluster *cluster, struct pod *pod, struct node *node,
                 struct gpu *const *choices)
{
    const struct gpu_list *known = &node->shared_gpus;
    size_t next = 0; /* those that a trial has opened and given up are used again */

    make_room_for_gpus(cluster, pod);
    for (uint32_t i = 0; i < pod->kind->share->gpu_count; i++) {
        pod->gpus[i] = choices[i];
        for (; pod->gpus[i] == NULL; next++) {
            if (next == known->count)
                add_gpu(cluster, node, NULL);
            if (known->items[next]->id == NULL && is_empty(known->items[next]))
                pod->gpus[i] = known->items[next];
        }
        if (choices[i] == NULL)
            pod->gpus[i]->promised_as = NULL;
    }
}

void gpus_assign_by_id(struct cluster *cluster, struct pod *pod, struct node *node,
                       char *const *ids, size_t count)
{
    make_room_for_gpus(cluster, pod);
    for (uint32_t i = 0; i < pod->kind->share->gpu_count; i++) {
        if (i >= count) {
            pod->gpus[i] = add_gpu(cluster, node, NULL);
            pod->gpus[i]->is_private = true;
            continue;
        }

        bool is_new;
        const char *key = arena_printf(cluster->arena, "%u/%s", node->index, ids[i]);
        const uint32_t number = names_intern(&cluster->gpu_keys, key, &is_new);
        if (is_new)
            VECTOR_PUSH(cluster->arena, &cluster->gpus_with_id, add_gpu(cluster, node, ids[i]));
        pod->gpus[i] = cluster->gpus_with_id.items[number];
    }
}

static uint32_t index_in_id(const struct node *node, const char *id)
{
    const bool is_plain = (id[0] >= '1' && id[0] <= '9') || text_equal(id, "0");
    int64_t index;

    if (is_plain && go_parse_integer(id, &index) && (double)index < lesser(node->gpu_count, NONE))
        return (uint32_t)index;
    return NONE;
}

/* Those that have an index first, then by id; of the nameless, those with only promises last. */
static int compare_gpus(const void *left, const void *right, void *unused)
{
    const struct gpu *a = *(struct gpu *const *)left;
    const struct gpu *b = *(struct gpu *const *)right;

    (void)unused;
    if (a->index != b->index)
        return COMPARE(a->index, b->index);
    if ((a->id == NULL) != (b->id == NULL))
        return a->id != NULL ? -1 : 1;

    const int order = a->id != NULL ? strcmp(a->id, b->id) : COMPARE(is_promise(a), is_promise(b));
    return order != 0 ? order : COMPARE(a->serial, b->serial);
}

/* A promise of a GPU that all are leaving names that GPU. NULL if none is left from *next on. */
static const struct gpu *next_vacated(const struct node *node, size_t *next)
{
    while (*next < node->shared_gpus.count) {
        const struct gpu *gpu = node->shared_gpus.items[(*next)++];

        if (gpu->leaving > 0 && gpu->placed + gpu->reserved == 0)
            return gpu;
    }
    return NULL;
}

/* The index that an id stands for; or else that of a promise, if no other GPU has it by now. */
static uint32_t own_index(const struct node *node, const struct gpu *gpu)
{
    if (gpu->id != NULL)
        return index_in_id(node, gpu->id);
    if (gpu->promised_as == NULL || is_empty(gpu))
        return NONE;

    const uint32_t index = index_in_id(node, gpu->promised_as);
    VECTOR_EACH (other, &node->shared_gpus) {
        if ((*other)->index == index)
            return NONE;
    }
    return index;
}

static void number_gpus_of(struct arena *arena, struct node *node)
{
    struct gpu_list *gpus = &node->shared_gpus;
    bool *is_taken = ARENA_ARRAY(arena, bool, gpus->count + 1);
    uint32_t lowest_free = 0;
    size_t vacated = 0;

    VECTOR_EACH (gpu, gpus) {
        if ((*gpu)->index == NONE)
            (*gpu)->index = own_index(node, *gpu);
        if ((*gpu)->index != NONE && (*gpu)->id == NULL)
            (*gpu)->id = (*gpu)->promised_as;
        if ((*gpu)->index < gpus->count)
            is_taken[(*gpu)->index] = true;
    }
    VECTOR_SORT(gpus, compare_gpus, NULL);
    VECTOR_EACH (entry, gpus) {
        struct gpu *gpu = *entry;
        if (gpu->index != NONE || is_empty(gpu))
            continue;

        while (is_taken[lowest_free])
            lowest_free++;

        const struct gpu *twin =
            is_promise(gpu) && lowest_free >= node->gpu_count ? next_vacated(node, &vacated) : NULL;

        gpu->index = twin != NULL ? twin->index : lowest_free++;
        if (gpu->id == NULL)
            gpu->id = twin != NULL ? twin->id : arena_printf(arena, "%u", gpu->index);
    }
    VECTOR_SORT(gpus, compare_gpus, NULL);
}

void gpus_number(struct cluster *cluster)
{
    VECTOR_EACH (node, &cluster->nodes) {
        if (node->shared_gpus.count > 0)
            number_gpus_of(cluster->arena, node);
    }
}
