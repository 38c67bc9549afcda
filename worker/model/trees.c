/* The shape of the quota trees: who is whose parent. */
#include "base/text.h"
#include "model/build.h"

static int compare_names(const void *left, const void *right, void *unused)
{
    const struct queue *a = *(struct queue *const *)left;
    const struct queue *b = *(struct queue *const *)right;
    const int order = strcmp(a->name, b->name);

    (void)unused;
    return order != 0 ? order : COMPARE(queue_sort_of(a->spec), queue_sort_of(b->spec));
}

static bool is_active(const pb_snapshot *snapshot, const pb_queue *spec)
{
    if (queue_sort_of(spec) != QUEUE_FOR_POD_SETS || spec->missing || spec->stopped)
        return false;
    for (size_t i = 0; i < spec->n_resource_groups; i++) {
        const pb_resource_group *group = spec->resource_groups[i];

        for (size_t k = 0; k < group->n_flavors; k++) {
            if (snapshot->flavors[group->flavors[k]]->missing)
                return false;
        }
    }
    return true;
}

static void add_subtree(struct arena *arena, struct tree *tree, struct queue *node)
{
    node->tree = tree;
    node->slot = (uint32_t)tree->nodes.count;
    node->depth = node->parent != NULL ? node->parent->depth + 1 : 0;
    VECTOR_PUSH(arena, &tree->nodes, node);

    for (size_t i = 0; i < node->children.count; i++) {
        struct queue *child = node->children.items[i];

        add_subtree(arena, tree, child);
        if ((child->active || child->spec->cohort) && child->height >= node->height)
            node->height = child->height + 1;
    }
}

void model_build_trees(struct model *model)
{
    const pb_snapshot *snapshot = model->snapshot;
    struct arena *arena = model->arena;

    model->queue_at = ARENA_ARRAY(arena, struct queue *, snapshot->n_queues);
    for (size_t i = 0; i < snapshot->n_queues; i++) {
        const pb_queue *spec = snapshot->queues[i];
        struct queue *queue = ARENA_NEW(arena, struct queue);

        queue->spec = spec;
        queue->name = spec->name;
        queue->active = is_active(snapshot, spec);
        queue->weight = PB_HAS(spec, weight) ? spec->weight : 1;
        model->queue_at[i] = queue;
        VECTOR_PUSH(arena, &model->queues, queue);
    }
    VECTOR_SORT(&model->queues, compare_names, NULL);

    for (size_t i = 0; i < model->queues.count; i++) {
        struct queue *queue = model->queues.items[i];

        queue->index = (uint32_t)i;
        if (PB_HAS(queue->spec, parent)) {
            queue->parent = model->queue_at[queue->spec->parent];
            VECTOR_PUSH(arena, &queue->parent->children, queue);
        } else {
            VECTOR_PUSH(arena, &model->trees, (struct tree){0});
        }
    }

    size_t planted = 0;
    VECTOR_EACH (queue, &model->queues) {
        if ((*queue)->parent == NULL)
            add_subtree(arena, &model->trees.items[planted++], *queue);
    }
}

struct queue *model_find_queue(const struct model *model, const char *name)
{
    size_t low = 0;
    size_t high = model->queues.count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (strcmp(model->queues.items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == model->queues.count)
        return NULL;

    struct queue *first = model->queues.items[low];
    return text_equal(first->name, name) && queue_sort_of(first->spec) == QUEUE_FOR_POD_SETS ? first
                                                                                             : NULL;
}

const struct queue *queue_meeting_point(const struct queue *a, const struct queue *b)
{
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

const struct queue *queue_branch_below(const struct queue *ancestor, const struct queue *node)
{
    while (node->parent != ancestor)
        node = node->parent;
    return node;
}

const struct queue *queue_facing(const struct queue *leaf, const struct queue *other)
{
    if (leaf->tree != other->tree)
        return leaf->tree->nodes.items[0];
    return queue_branch_below(queue_meeting_point(leaf, other), leaf);
}
