#include "forest/seats.h"

#include "base/text.h"

const char *const forest_resources[FOREST_RESOURCE_COUNT] = {"cpu", "memory", "nvidia.com/gpu"};

struct forest_amounts forest_amounts_of(const pb_forest_amounts *message)
{
    if (message == NULL)
        return (struct forest_amounts){0};
    return (struct forest_amounts){{message->cpu, message->memory, message->gpus}};
}

pb_forest_amounts *forest_amounts_message(struct arena *arena, struct forest_amounts amounts)
{
    pb_forest_amounts *message = PB_NEW(arena, forest_amounts);

    message->cpu = amounts.of[FOREST_CPU];
    message->memory = amounts.of[FOREST_MEMORY];
    message->gpus = amounts.of[FOREST_GPU];
    return message;
}

struct consumer *forest_new_consumer(const struct forest *forest, struct consumer model,
                                     pb_label *const *labels, size_t count)
{
    struct consumer *consumer = arena_copy(forest->arena, &model, sizeof model);

    consumer->seats = ARENA_ARRAY(forest->arena, struct seat, forest->trees.count);
    VECTOR_EACH (tree, &forest->trees) {
        struct seat *seat = &consumer->seats[(*tree)->index];

        seat->consumer = consumer;
        seat->label = FOREST_DEFAULT_LEAF;
        for (size_t i = 0; i < count; i++) {
            if (text_equal(labels[i]->key, (*tree)->name))
                seat->label = labels[i]->value;
        }
        seat->leaf = forest_find_node(*tree, seat->label);
    }
    return consumer;
}

const struct seat *forest_find_stray(const struct forest *forest, const struct consumer *consumer)
{
    for (size_t i = 0; i < forest->trees.count; i++) {
        const struct seat *seat = &consumer->seats[i];

        if (seat->leaf == NULL || seat->leaf->children.count > 0)
            return seat;
    }
    return NULL;
}

static void charge(const struct seat *seat, int sign)
{
    for (struct forest_node *node = seat->node; node != NULL; node = node->parent) {
        for (int i = 0; i < FOREST_RESOURCE_COUNT; i++)
            node->used[i] += (__int128)sign * seat->consumer->demand.of[i];
    }
}

static void relink(struct seat *seat, struct forest_node *node, struct seat *successor)
{
    charge(seat, -1);
    if (seat->node != NULL)
        TAILQ_REMOVE(&seat->node->seated, seat, link);
    seat->node = node;
    if (successor != NULL)
        TAILQ_INSERT_BEFORE(successor, seat, link);
    else if (node != NULL)
        TAILQ_INSERT_TAIL(&node->seated, seat, link);
    charge(seat, +1);
}

void seat_move(struct forest *forest, struct seat *seat, struct forest_node *node)
{
    struct seat *successor = seat->node != NULL ? TAILQ_NEXT(seat, link) : NULL;

    VECTOR_PUSH(forest->arena, &forest->moves, (struct seat_move){seat, seat->node, successor});
    relink(seat, node, NULL);
}

/* Last first, so that each successor is back in its place when it is needed. */
void forest_undo(struct forest *forest)
{
    while (forest->moves.count > 0) {
        const struct seat_move *move = &forest->moves.items[--forest->moves.count];

        relink(move->seat, move->node, move->successor);
    }
}

bool seat_fits(const struct forest_node *node, const struct consumer *consumer)
{
    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        if (node->used[i] + consumer->demand.of[i] > node->quota.of[i])
            return false;
    }
    return true;
}

/* As in MCAD, a borrower comes down by one level at most, and only onto the way from the freed seat
 * to the root. */
void seat_release(struct forest *forest, struct seat *seat)
{
    struct forest_node *node = seat->node;

    if (node == NULL)
        return;
    seat_move(forest, seat, NULL);
    for (; node->parent != NULL; node = node->parent) {
        for (struct seat *other = TAILQ_FIRST(&node->parent->seated), *next; other != NULL;
             other = next) {
            next = TAILQ_NEXT(other, link);
            if (forest_node_covers(node, other->leaf) && seat_fits(node, other->consumer))
                seat_move(forest, other, node);
        }
    }
}

void forest_release(struct forest *forest, struct consumer *consumer)
{
    for (size_t i = 0; i < forest->trees.count; i++)
        seat_release(forest, &consumer->seats[i]);
}

bool seat_find_leaf(const struct forest_tree *tree, struct seat *seat)
{
    if (seat->leaf == NULL && tree->nodes.count > 0)
        seat->leaf = tree->nodes.items[0];
    return seat->leaf != NULL;
}

void forest_force(struct forest *forest, struct consumer *consumer)
{
    VECTOR_EACH (tree, &forest->trees) {
        struct seat *seat = &consumer->seats[(*tree)->index];

        if (seat->node == NULL && seat_find_leaf(*tree, seat))
            seat_move(forest, seat, seat->leaf);
    }
}

const struct forest_node *forest_find_limit(const struct forest *forest,
                                            const struct consumer *request)
{
    for (size_t i = 0; i < forest->trees.count; i++) {
        for (const struct forest_node *node = request->seats[i].leaf; node != NULL;
             node = node->parent) {
            if (forest_node_binds(node) && !seat_fits(node, request))
                return node;
        }
    }
    return NULL;
}
