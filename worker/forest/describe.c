#include "forest/describe.h"

#include "base/amount.h"
#include "base/text.h"

static int64_t free_at(const struct forest_node *node, int resource)
{
    const __int128 left = node->quota.of[resource] - node->used[resource];

    return left > 0 ? (int64_t)left : 0;
}

/* Even of what it does not ask for, if the node is over its quota. */
static bool is_short(const struct forest_node *node, const struct consumer *request, int resource)
{
    return node->used[resource] + request->demand.of[resource] > node->quota.of[resource];
}

pb_seat **forest_describe_seats(const struct forest *forest, const struct consumer *consumer,
                                size_t *count)
{
    pb_seat **seats = ARENA_ARRAY(forest->arena, pb_seat *, forest->trees.count);

    *count = 0;
    for (size_t i = 0; i < forest->trees.count; i++) {
        const struct seat *seat = &consumer->seats[i];
        if (seat->node == NULL)
            continue;

        pb_seat *message = PB_NEW(forest->arena, seat);
        message->tree = seat->node->spec->tree;
        message->leaf = pb_string(seat->label);
        message->node = seat->node->spec->name;
        seats[(*count)++] = message;
    }
    return seats;
}

pb_shortfall **forest_describe_shortfalls(struct arena *arena, const struct forest_node *node,
                                          const struct consumer *request, size_t *count)
{
    pb_shortfall **shortfalls = ARENA_ARRAY(arena, pb_shortfall *, FOREST_RESOURCE_COUNT);

    *count = 0;
    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        if (!is_short(node, request, i))
            continue;

        pb_shortfall *shortfall = PB_NEW(arena, shortfall);
        shortfall->resource = pb_string(forest_resources[i]);
        shortfall->limit = PB_ENUM(LIMIT, FOREST_NODE);
        shortfall->limit_at = arena_printf(arena, "%s/%s", node->spec->tree, node->spec->name);
        shortfall->need = request->demand.of[i];
        shortfall->free = free_at(node, i);
        shortfall->capacity = node->quota.of[i];
        shortfalls[(*count)++] = shortfall;
    }
    return shortfalls;
}

const char *forest_describe_lack(struct arena *arena, const struct forest_node *node,
                                 const struct consumer *request)
{
    struct text words = {.arena = arena};
    const char *separator = ": ";

    text_printf(&words, "it does not fit %s%s", node->spec->name,
                node->spec->hard ? ", which is hard" : "");
    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        const char *resource = forest_resources[i];

        if (!is_short(node, request, i))
            continue;
        text_printf(&words, "%sneeds %s %s, %s of %s free", separator,
                    amount_format(resource, request->demand.of[i]).text, resource,
                    amount_format(resource, free_at(node, i)).text,
                    amount_format(resource, node->quota.of[i]).text);
        separator = "; ";
    }
    return text_string(&words);
}

char *forest_describe_stray(const struct forest *forest, const struct seat *seat)
{
    const char *tree = forest->trees.items[seat - seat->consumer->seats]->name;

    if (seat->leaf == NULL)
        return arena_printf(forest->arena, "the tree %s has no node \"%s\"", tree, seat->label);
    return arena_printf(forest->arena, "%s is no leaf of the tree %s", seat->label, tree);
}

static pb_queue_state *state_of(struct arena *arena, const struct forest_node *node)
{
    pb_queue_state *state = PB_NEW(arena, queue_state);

    state->tree = node->spec->tree;
    state->name = node->spec->name;
    state->parent = node->spec->parent;
    state->hard = node->spec->hard;
    state->cohort = node->children.count > 0;
    state->depth = node->depth;
    state->quotas = ARENA_ARRAY(arena, pb_quota_state *, FOREST_RESOURCE_COUNT);
    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        pb_quota_state *quota = PB_NEW(arena, quota_state);

        quota->resource = pb_string(forest_resources[i]);
        quota->nominal = node->quota.of[i];
        quota->free = free_at(node, i);
        state->quotas[state->n_quotas++] = quota;
    }
    return state;
}

/* states are those of the seat's tree. */
static void count_running(const struct seat *seat, pb_queue_state *const *states)
{
    for (const struct forest_node *node = seat->leaf; node != NULL; node = node->parent) {
        pb_queue_state *state = states[node->index];

        state->running++;
        for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
            pb_quota_state *quota = state->quotas[i];

            quota->used = amount_add(quota->used, seat->consumer->demand.of[i]);
            if (node->depth > seat->node->depth)
                quota->borrowed = amount_add(quota->borrowed, seat->consumer->demand.of[i]);
        }
    }
}

static void count_consumers(const struct forest_tree *tree, const struct consumer_list *waiting,
                            pb_queue_state *const *states)
{
    const struct seat *seat;

    VECTOR_EACH (node, &tree->nodes) {
        TAILQ_FOREACH (seat, &(*node)->seated, link)
            count_running(seat, states);
    }
    for (size_t i = 0; waiting != NULL && i < waiting->count; i++) {
        for (const struct forest_node *node = waiting->items[i]->seats[tree->index].leaf;
             node != NULL; node = node->parent)
            states[node->index]->pending++;
    }
}

pb_queue_state **forest_describe_nodes(const struct forest *forest,
                                       const struct consumer_list *waiting, size_t *count)
{
    VECTOR(pb_queue_state *) states = {0};

    VECTOR_EACH (tree, &forest->trees) {
        const size_t first = states.count;

        VECTOR_EACH (node, &(*tree)->nodes)
            VECTOR_PUSH(forest->arena, &states, state_of(forest->arena, *node));
        if (states.count > first)
            count_consumers(*tree, waiting, states.items + first);
    }
    *count = states.count;
    return states.items;
}
