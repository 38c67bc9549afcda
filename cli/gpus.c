#include "gpus.h"

#include <inttypes.h>

#include "base/amount.h"
#include "base/text.h"
#include "table.h"

enum {
    ROWS_SHOWN = 20,
    NAMES_SHOWN = 3,
};

/* Nodes that have the same numbers. */
struct alike {
    const pb_node_gpus *first;
    size_t count;
    struct text names;
};

static bool are_alike(const pb_node_gpus *a, const pb_node_gpus *b)
{
    return a->closed == b->closed && a->count == b->count && a->whole == b->whole &&
           a->n_shared == b->n_shared;
}

static void print_rest(size_t count, const char *noun)
{
    if (count > 0)
        print_line(COLOUR_DIM, "and %zu more %s%s; -o json has all", count, noun, plural(count));
}

static void add_alike_row(struct arena *arena, struct table *table, struct alike *row)
{
    const pb_node_gpus *node = row->first;

    table_cell(table, node->closed ? COLOUR_RED : COLOUR_NONE, "%s%s%s", text_string(&row->names),
               row->count > NAMES_SHOWN
                   ? arena_printf(arena, " and %zu more", row->count - NAMES_SHOWN)
                   : "",
               node->closed ? " (closed)" : "");
    table_cell(table, COLOUR_NONE, "%" PRId64, node->count);
    table_cell(table, COLOUR_NONE, "%" PRId64, node->whole);
    table_cell(table, COLOUR_NONE, "%zu", node->n_shared);
    table_cell(table, node->idle > 0 ? COLOUR_GREEN : COLOUR_NONE, "%" PRId64, node->idle);
}

static void print_nodes(struct arena *arena, pb_node_gpus *const *nodes, size_t count)
{
    static const char *const headings[] = {"NODES", "GPUS", "WHOLE", "SHARED", "IDLE", NULL};
    struct table *table = table_create(arena, headings);
    struct alike rows[ROWS_SHOWN];
    size_t row_count = 0;
    size_t left_out = 0;

    for (size_t i = 0; i < count; i++) {
        size_t at = 0;

        while (at < row_count && !are_alike(rows[at].first, nodes[i]))
            at++;
        if (at == ROWS_SHOWN) {
            left_out++;
            continue;
        }
        if (at == row_count)
            rows[row_count++] = (struct alike){nodes[i], .names = {.arena = arena}};
        if (rows[at].count++ < NAMES_SHOWN)
            text_printf(&rows[at].names, "%s%s", rows[at].count > 1 ? ", " : "", nodes[i]->node);
    }
    for (size_t i = 0; i < row_count; i++)
        add_alike_row(arena, table, &rows[i]);
    table_print(table);
    print_rest(left_out, "node");
}

static void add_shared_row(struct arena *arena, struct table *table, const char *node,
                           const pb_shared_gpu *gpu)
{
    struct text pods = {.arena = arena};

    for (size_t i = 0; i < gpu->n_pods && i < NAMES_SHOWN; i++)
        text_printf(&pods, "%s%s (%s%s)", i > 0 ? ", " : "", gpu->pods[i]->pod,
                    amount_format("GPUs", gpu->pods[i]->taken).text,
                    gpu->pods[i]->leaving ? ", leaving" : "");
    if (gpu->n_pods > NAMES_SHOWN)
        text_printf(&pods, " and %zu more", gpu->n_pods - NAMES_SHOWN);
    table_cell(table, COLOUR_NONE, "%s", node);
    table_cell(table, COLOUR_NONE, "%u", gpu->index);
    table_cell(table, COLOUR_NONE, "%s", amount_format("GPUs", gpu->taken).text);
    table_cell(table, COLOUR_NONE, "%s", text_string(&pods));
}

static void print_shared(struct arena *arena, pb_node_gpus *const *nodes, size_t count)
{
    struct table *table =
        table_create(arena, (const char *const[]){"NODE", "GPU", "TAKEN", "BY", NULL});
    size_t total = 0;

    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < nodes[i]->n_shared; k++) {
            if (total++ < ROWS_SHOWN)
                add_shared_row(arena, table, nodes[i]->node, nodes[i]->shared[k]);
        }
    }
    if (total == 0)
        return;
    print_heading("Shared GPUs");
    table_print(table);
    print_rest(total > ROWS_SHOWN ? total - ROWS_SHOWN : 0, "shared GPU");
}

void gpus_print(struct arena *arena, const char *heading, pb_node_gpus *const *nodes, size_t count)
{
    if (count == 0)
        return;
    print_heading(heading);
    print_nodes(arena, nodes, count);
    print_shared(arena, nodes, count);
}

const char *placement_words(struct arena *arena, const pb_placement *placement)
{
    const pb_gpu_share *share = placement->gpu_share;
    struct text words = {.arena = arena};

    if (share == NULL)
        return placement->node;
    text_printf(&words, "%s, with ", placement->node);
    if (share->fraction > 0)
        text_printf(&words, "%g", share->fraction);
    else
        text_printf(&words, "%" PRId64 " MiB", share->memory_mib);
    text_add(&words, placement->n_gpus > 1 ? " of each of GPUs " : " of GPU ");
    for (size_t i = 0; i < placement->n_gpus; i++)
        text_printf(&words, "%s%u", i > 0 ? ", " : "", placement->gpus[i]);
    return text_string(&words);
}
