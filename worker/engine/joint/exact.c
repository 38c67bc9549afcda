/* Branch and bound. A toll only grows with each victim, so no set needs extending once it works,
 * or costs as much as the best. */
#include "engine/joint/gather.h"

enum {
    WHOLE_POOL_LIMIT = 16, /* up to so many quarries, all are tried */
    POOL_SIZE = 12,        /* otherwise */
    VISIT_LIMIT = 20000,
};

struct exploration {
    struct hunt *hunt;
    struct quarry_list pool;
    int visits;
};

static bool is_promising(const struct hunt *hunt)
{
    const struct toll toll = hunt_toll(hunt);
    const int64_t cap = hunt->limits->max_evictions;

    return (hunt->best.count == 0 || toll_compare(&toll, &hunt->best_toll) < 0) &&
           (cap == 0 || (int64_t)hunt->joint->eviction_count + toll.evicted <= cap);
}

/* hunt_consider() spares victims, and the walk needs them as they were. */
static void consider(struct hunt *hunt)
{
    struct quarry *path[WHOLE_POOL_LIMIT];
    const size_t length = hunt->taken.count;

    memcpy(path, hunt->taken.items, length * sizeof(struct quarry *));
    hunt_consider(hunt);
    hunt_spare_from(hunt, 0);
    for (size_t i = 0; i < length; i++)
        hunt_take_regardless(hunt, path[i]);
}

static void explore(struct exploration *exploration, size_t from)
{
    struct hunt *hunt = exploration->hunt;

    for (size_t at = from; at < exploration->pool.count; at++) {
        struct quarry *quarry = exploration->pool.items[at];

        if (++exploration->visits > VISIT_LIMIT || hunt_is_out_of_steps(hunt))
            return;
        if (!hunt_take(hunt, quarry))
            continue;
        if (is_promising(hunt)) {
            if (hunt_fits(hunt))
                consider(hunt);
            else
                explore(exploration, at + 1);
        }
        hunt_spare(hunt, quarry);
    }
}

static bool is_listed(const struct quarry_list *list, const struct quarry *quarry)
{
    VECTOR_EACH (each, list) {
        if (*each == quarry)
            return true;
    }
    return false;
}

static bool is_on_any(const struct quarry *quarry, const struct node_roll *nodes)
{
    VECTOR_EACH (pod, &quarry->unit->pods) {
        if (node_roll_has(nodes, (*pod)->node->index))
            return true;
    }
    return false;
}

static void add_cheapest(const struct hunt *hunt, const struct node_roll *nodes,
                         struct quarry_list *pool)
{
    for (size_t i = 0; i < hunt->quarries.count && pool->count < POOL_SIZE; i++) {
        struct quarry *quarry = hunt->quarries.items[i];

        if (toll_compare(&quarry->toll, &hunt->best_toll) >= 0)
            return;
        if (!is_listed(pool, quarry) && (nodes == NULL || is_on_any(quarry, nodes)))
            VECTOR_PUSH(hunt->joint->session->scratch, pool, quarry);
    }
}

static struct quarry_list choose_pool(const struct hunt *hunt)
{
    struct session *session = hunt->joint->session;
    const bool is_whole = hunt->quarries.count <= WHOLE_POOL_LIMIT;
    const struct quarry_list *seeds = is_whole ? &hunt->quarries : &hunt->best;
    struct quarry_list pool = {0};

    if (!is_whole && (hunt->best.count == 0 || hunt->best.count >= POOL_SIZE))
        return pool;
    VECTOR_EACH (quarry, seeds)
        VECTOR_PUSH(session->scratch, &pool, *quarry);
    if (is_whole)
        return pool;

    if (hunt->lacks_nodes) {
        struct node_roll *nodes = &hunt->joint->nodes;

        node_roll_clear(nodes, session->cluster);
        VECTOR_EACH (quarry, &hunt->best) {
            VECTOR_EACH (pod, &(*quarry)->unit->pods)
                node_roll_add(nodes, (*pod)->node->index);
        }
        add_cheapest(hunt, nodes, &pool);
    }
    add_cheapest(hunt, NULL, &pool);
    return pool;
}

static double held_by(const struct hunt *hunt, const struct quarry *quarry)
{
    double part = 0;

    VECTOR_EACH (need, &hunt->contested)
        part += (double)usage_amount(quarry->unit->usage, need->cell) / (double)need->amount;
    return part;
}

/* A queue gives victims only while it still borrows, so it gives most if the smallest go first. */
static int compare_smallest_first(const void *left, const void *right, void *hunt)
{
    const struct quarry *a = *(struct quarry *const *)left;
    const struct quarry *b = *(struct quarry *const *)right;
    const int order = COMPARE(held_by(hunt, a), held_by(hunt, b));

    return order != 0 ? order : COMPARE(a->rank, b->rank);
}

void gather_exactly(struct hunt *hunt)
{
    struct exploration exploration = {hunt, choose_pool(hunt)};

    VECTOR_SORT(&exploration.pool, compare_smallest_first, hunt);
    explore(&exploration, 0);
}
