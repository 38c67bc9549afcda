#include "base/amount.h"
#include "base/names.h"
#include "base/text.h"
#include "commands.h"
#include "engine/shortfall.h"
#include "output.h"
#include "queue_table.h"
#include "service_flags.h"
#include "table.h"

enum {
    CALL_TIMEOUT_MS = 10000
};

static int64_t used_by(const pb_pool_share *pool, const char *queue, const pb_shared_cell *cell)
{
    int64_t used = 0;

    for (size_t i = 0; i < pool->n_charges; i++) {
        const pb_charge *charge = pool->charges[i];

        if (text_equal(charge->queue, queue) && text_equal(charge->flavor, cell->flavor) &&
            text_equal(charge->resource, cell->resource))
            used = amount_add(used, charge->used);
    }
    return used;
}

/* "east 40, west 60 (stale)" */
static const char *holders_of(struct arena *arena, const pb_get_quota_response *quota,
                              const pb_shared_queue *node, const pb_shared_cell *cell)
{
    struct text holders = {.arena = arena};

    for (size_t i = 0; i < quota->n_pools && !node->cohort; i++) {
        const pb_pool_share *pool = quota->pools[i];
        const int64_t used = used_by(pool, node->name, cell);

        if (used > 0)
            text_printf(&holders, "%s%s %s%s", holders.length > 0 ? ", " : "", pool->pool,
                        amount_format(cell->resource, used).text, pool->stale ? " (stale)" : "");
    }
    return text_string(&holders);
}

static void add_node(struct arena *arena, struct table *table, const pb_get_quota_response *quota,
                     const pb_shared_queue *node, int depth)
{
    for (size_t i = 0; i < node->n_cells; i++) {
        const pb_shared_cell *cell = node->cells[i];
        const enum colour colour = cell->used > cell->capacity ? COLOUR_RED
                                   : cell->used > cell->quota  ? COLOUR_YELLOW
                                                               : COLOUR_NONE;

        table_cell(table, node->cohort ? COLOUR_BOLD : COLOUR_NONE, "%*s%s", 2 * depth, "",
                   i == 0 ? node->name : "");
        table_cell(table, COLOUR_NONE, "%s", cell->flavor);
        table_cell(table, COLOUR_NONE, "%s", cell->resource);
        table_cell(table, COLOUR_NONE, "%s", amount_format(cell->resource, cell->quota).text);
        table_cell(table, COLOUR_NONE, "%s", amount_format(cell->resource, cell->capacity).text);
        table_cell(table, colour, "%s", amount_format(cell->resource, cell->used).text);
        table_cell(table, COLOUR_NONE, "%s", amount_format(cell->resource, cell->free).text);
        table_cell(table, COLOUR_DIM, "%s", holders_of(arena, quota, node, cell));
    }
}

static void print_trees(struct arena *arena, const pb_get_quota_response *quota)
{
    static const char *const headings[] = {"QUEUE", "FLAVOR", "RESOURCE", "QUOTA", "AT MOST",
                                           "USED",  "FREE",   "BY POOL",  NULL};
    struct table *table = table_create(arena, headings);
    struct names cohorts = {.arena = arena};
    int *depths = ARENA_ARRAY(arena, int, quota->n_queues); /* by the cohort's number */

    for (size_t i = 0; i < quota->n_queues; i++) {
        const pb_shared_queue *node = quota->queues[i];
        const uint32_t parent = names_find(&cohorts, node->parent);
        const int depth = parent != NO_NAME ? depths[parent] + 1 : 0;

        if (node->cohort)
            depths[names_intern(&cohorts, node->name, NULL)] = depth;
        add_node(arena, table, quota, node, depth);
    }
    table_print(table);
}

static void print_claims(struct arena *arena, const pb_get_quota_response *quota)
{
    for (size_t i = 0; i < quota->n_pools; i++) {
        const pb_pool_share *pool = quota->pools[i];

        for (size_t k = 0; k < pool->n_claims && !pool->stale; k++) {
            const pb_claim *claim = pool->claims[k];
            struct text lenders = {.arena = arena};

            shortfall_name_pools(&lenders, claim->pools, claim->n_pools);
            print_line(COLOUR_CYAN, "%s in pool %s claims quota of %s back from %s.",
                       claim->workload, pool->pool, claim->queue, text_string(&lenders));
        }
    }
}

static void print_cohorts(struct arena *arena, const pb_get_quota_response *quota)
{
    print_trees(arena, quota);
    print_claims(arena, quota);
    if (quota->n_awaited_pools > 0)
        print_line(COLOUR_RED, "Nothing is admitted just now: `berth status` tells why.");
}

static int show(const struct invocation *call, struct rpc_client *client, struct berth_error *err)
{
    const pb_get_quota_request *request = PB_NEW(call->arena, get_quota_request);
    pb_get_quota_response *quota;
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    TRY(rpc_call(client, call->arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS}, &quota,
                 err));
    if (format != OUTPUT_TABLE)
        return output_message(format, &quota->base, err);
    if (quota->n_queues > 0)
        print_cohorts(call->arena, quota);
    if (quota->n_queues > 0 && quota->n_forest > 0)
        print_heading("MCAD's forest");
    if (quota->n_forest > 0)
        print_queue_table(call->arena,
                          &(pb_queue_report){.nodes = quota->forest, .n_nodes = quota->n_forest});
    if (quota->n_queues + quota->n_forest == 0)
        print_line(COLOUR_DIM, "No quota is shared: `berth quota apply` declares some.");
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, show, err);
}

const struct command command_quota_show = {
    .name = "quota show",
    .summary = "show the shared quota, and which pools hold it",
    .description = "Prints the declared trees: each node's quota, the most that it could use by\n"
                   "borrowing, what is used and free, and each pool's part. Then the claims,\n"
                   "and MCAD's shared forest.",
    .example = "berth quota show",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_output, NULL},
    .run = run,
};
