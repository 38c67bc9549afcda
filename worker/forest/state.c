#include "forest/state.h"

#include "base/text.h"
#include "forest/seats.h"

/* A seat on its way back into a list. Those that keep their node come first, in their old order. */
struct returning {
    struct seat *seat;
    struct forest_node *node;
    uint64_t turn;
};

struct returning_list {
    VECTOR_OF(struct returning);
};

static int compare_turns(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(((const struct returning *)left)->turn, ((const struct returning *)right)->turn);
}

static void plan_return(const struct forest_tree *tree, struct seat *seat,
                        const pb_consumer *stored, struct arena *arena, struct returning_list *list)
{
    struct forest_node *node = NULL;
    uint64_t place = 0;

    for (size_t i = 0; i < stored->n_seats; i++) {
        if (!text_equal(stored->seats[i]->tree, tree->name))
            continue;
        seat->label = stored->seats[i]->leaf;
        seat->leaf = forest_find_node(tree, seat->label);
        node = forest_find_node(tree, stored->seats[i]->node);
        place = stored->places[i];
    }
    if (!seat_find_leaf(tree, seat))
        return;
    if (node == NULL || !forest_node_covers(node, seat->leaf)) {
        node = seat->leaf;
        place = UINT32_MAX;
    }
    VECTOR_PUSH(arena, list, (struct returning){seat, node, place << 32 | list->count});
}

int forest_load(struct arena *arena, const pb_forest_state *state, struct standing_forest *out,
                struct berth_error *err)
{
    struct returning_list returning = {0};

    *out = (struct standing_forest){0};
    TRY(forest_build(arena, state->nodes, state->n_nodes, &out->forest, err));
    for (size_t i = 0; i < state->n_consumers; i++) {
        pb_consumer *stored = state->consumers[i];
        const struct consumer model = {stored->id, forest_amounts_of(stored->demand),
                                       stored->priority, stored->preemptable, .owner = stored};
        struct consumer *consumer = forest_new_consumer(out->forest, model, NULL, 0);

        if (stored->n_places != stored->n_seats)
            return error_set(err, BERTH_DATA_LOSS, "the seats of the consumer %.100s are damaged",
                             stored->id);
        VECTOR_EACH (tree, &out->forest->trees)
            plan_return(*tree, &consumer->seats[(*tree)->index], stored, arena, &returning);
        VECTOR_PUSH(arena, &out->consumers, consumer);
    }
    VECTOR_SORT(&returning, compare_turns, NULL);
    VECTOR_EACH (entry, &returning) {
        out->forest->moves.count = 0;
        seat_move(out->forest, entry->seat, entry->node);
    }
    for (size_t i = 0; i < state->n_unreleased_victims; i++)
        VECTOR_PUSH(arena, &out->unreleased_victims, state->unreleased_victims[i]);
    return BERTH_OK;
}

static void add_seat(struct arena *arena, pb_consumer *stored, const char *tree, const char *leaf,
                     const char *node, uint32_t place)
{
    pb_seat *seat = PB_NEW(arena, seat);

    seat->tree = pb_string(tree);
    seat->leaf = pb_string(leaf);
    seat->node = pb_string(node);
    stored->seats[stored->n_seats++] = seat;
    stored->places[stored->n_places++] = place;
}

/* Its leaves in trees that are gone are kept, so that a declaration made in error can be mended. */
static pb_consumer *store_consumer(const struct forest *forest, const struct consumer *consumer)
{
    struct arena *arena = forest->arena;
    const pb_consumer *earlier = consumer->owner;
    const size_t earlier_count = earlier != NULL ? earlier->n_seats : 0;
    pb_consumer *stored = PB_NEW(arena, consumer);

    stored->id = pb_string(consumer->id);
    stored->demand = forest_amounts_message(arena, consumer->demand);
    stored->priority = consumer->priority;
    stored->preemptable = consumer->preemptable;
    stored->seats = ARENA_ARRAY(arena, pb_seat *, forest->trees.count + earlier_count);
    stored->places = ARENA_ARRAY(arena, uint32_t, forest->trees.count + earlier_count);
    for (size_t i = 0; i < earlier_count; i++) {
        if (forest_find_tree(forest, earlier->seats[i]->tree) == NULL)
            add_seat(arena, stored, earlier->seats[i]->tree, earlier->seats[i]->leaf, "", 0);
    }
    return stored;
}

static void store_list(struct arena *arena, const struct forest_node *node)
{
    const struct seat *seat;
    uint32_t place = 0;

    TAILQ_FOREACH (seat, &node->seated, link)
        add_seat(arena, seat->consumer->owner, node->spec->tree, seat->label, node->spec->name,
                 place++);
}

pb_forest_state *forest_save(const struct standing_forest *standing)
{
    const struct forest *forest = standing->forest;
    struct arena *arena = forest->arena;
    pb_forest_state *state = PB_NEW(arena, forest_state);
    VECTOR(pb_forest_node *) nodes = {0};

    state->consumers = ARENA_ARRAY(arena, pb_consumer *, standing->consumers.count);
    VECTOR_EACH (consumer, &standing->consumers) {
        (*consumer)->owner = store_consumer(forest, *consumer);
        state->consumers[state->n_consumers++] = (*consumer)->owner;
    }
    VECTOR_EACH (tree, &forest->trees) {
        VECTOR_EACH (node, &(*tree)->nodes) {
            VECTOR_PUSH(arena, &nodes, (pb_forest_node *)(*node)->spec);
            store_list(arena, *node);
        }
    }
    state->nodes = nodes.items;
    state->n_nodes = nodes.count;
    state->unreleased_victims = standing->unreleased_victims.items;
    state->n_unreleased_victims = standing->unreleased_victims.count;
    return state;
}
