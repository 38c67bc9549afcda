#include "queue_table.h"

#include <math.h>

#include "base/amount.h"
#include "base/text.h"
#include "standings.h"
#include "table.h"

enum {
    BAR_WIDTH = 20
};

/* Whether the node at `at`, or its ancestor at that depth, has a sibling after it. */
static bool has_later_sibling(const pb_queue_report *report, size_t at, uint32_t depth)
{
    for (at++; at < report->n_nodes && report->nodes[at]->depth > depth; at++)
        ;
    return at < report->n_nodes && report->nodes[at]->depth == depth;
}

/* continues[depth] says whether a line goes on down at that depth. */
static const char *branches(struct arena *arena, const pb_queue_state *node, const bool *continues,
                            bool is_first_row)
{
    struct text out = {.arena = arena};

    for (uint32_t depth = 1; depth <= node->depth; depth++) {
        if (depth == node->depth && is_first_row)
            text_add(&out, continues[depth] ? "├─ " : "└─ ");
        else
            text_add(&out, continues[depth] ? "│  " : "   ");
    }
    return text_string(&out);
}

/* The whole bar is the node's own quota, and what it borrows. Whatever is above 0 shows. */
static const char *bar_of(struct arena *arena, const pb_quota_state *quota)
{
    const int64_t own = quota->used - quota->borrowed;
    const struct {
        const char *glyph;
        int64_t amount;
    } parts[] = {
        {"█", own},
        {"▒", quota->lent},
        {"·", amount_max(0, quota->nominal - own - quota->lent)},
        {"+", quota->borrowed},
    };
    struct text bar = {.arena = arena};
    double whole = 0;
    double covered = 0;
    int parts_left = 0;
    int drawn = 0;

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        whole += (double)parts[i].amount;
        parts_left += parts[i].amount > 0;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].amount <= 0)
            continue;
        covered += (double)parts[i].amount;
        parts_left--;

        const int64_t ideal_end = (int64_t)(covered / whole * BAR_WIDTH + 0.5);
        const int64_t end = amount_min(amount_max(ideal_end, drawn + 1), BAR_WIDTH - parts_left);
        for (; drawn < end; drawn++)
            text_add(&bar, parts[i].glyph);
    }
    return text_string(&bar);
}

static void add_amount(struct table *table, const pb_quota_state *quota, int64_t amount)
{
    table_cell(table, amount == 0 ? COLOUR_DIM : COLOUR_NONE, "%s",
               amount_format(quota->resource, amount).text);
}

/* From the resource to what is borrowed of it. */
static void add_usage_cells(struct arena *arena, struct table *table, const pb_quota_state *quota)
{
    table_cell(table, COLOUR_NONE, "%s", quota->resource);
    table_cell(table, quota->borrowed > 0 ? COLOUR_YELLOW : COLOUR_GREEN, "%s",
               bar_of(arena, quota));
    add_amount(table, quota, quota->used);
    add_amount(table, quota, quota->nominal);
    add_amount(table, quota, quota->borrowed);
}

/* Queues that share out nodes have no flavors, and a ceiling where others have loans. */
static void add_quota_cells(struct arena *arena, struct table *table, const pb_quota_state *quota,
                            bool on_nodes)
{
    if (!on_nodes)
        table_cell(table, COLOUR_NONE, "%s", quota->flavor);
    add_usage_cells(arena, table, quota);
    add_amount(table, quota, on_nodes ? quota->ceiling : quota->lent);
    add_amount(table, quota, quota->free);
}

static void add_blanks(struct table *table, int count)
{
    while (count-- > 0)
        table_cell(table, COLOUR_NONE, "%s", "");
}

/* Up to the columns of a resource. */
static void begin_further_row(struct arena *arena, struct table *table, const pb_queue_state *node,
                              const bool *continues)
{
    table_cell(table, COLOUR_NONE, "%s", branches(arena, node, continues, false));
    add_blanks(table, 3);
}

static void add_name_and_counts(struct arena *arena, struct table *table,
                                const pb_queue_state *node, const bool *continues)
{
    const bool is_inactive = node->inactive[0] != '\0';

    table_cell(table, is_inactive ? COLOUR_RED : (node->cohort ? COLOUR_BOLD : COLOUR_NONE),
               "%s%s%s", branches(arena, node, continues, true), node->name,
               is_inactive ? arena_printf(arena, " (%s)", node->inactive) : "");
    table_cell(table, COLOUR_NONE, "%u", node->running);
    table_cell(table, node->pending > 0 ? COLOUR_YELLOW : COLOUR_NONE, "%u", node->pending);
}

static void add_standing_rows(struct arena *arena, struct table *table, const pb_queue_state *node,
                              const bool *continues)
{
    if (node->standing == NULL) {
        add_blanks(table, 1 + STANDING_COLUMNS);
        return;
    }
    table_cell(table, COLOUR_NONE, "%d", node->standing->priority);
    for (size_t i = 0; i < node->standing->n_resources; i++) {
        if (i > 0)
            begin_further_row(arena, table, node, continues);
        standing_cells(table, node->standing->resources[i]);
    }
}

static void add_quota_rows(struct arena *arena, struct table *table, const pb_queue_state *node,
                           const bool *continues)
{
    if (node->depth > 0)
        table_cell(table, COLOUR_NONE, "%.0f%s", ceil(node->share),
                   node->weight != 1 ? arena_printf(arena, " (weight %g)", node->weight) : "");
    else
        add_blanks(table, 1);

    if (node->n_quotas == 0)
        add_blanks(table, node->on_nodes ? 7 : 8);
    for (size_t i = 0; i < node->n_quotas; i++) {
        if (i > 0)
            begin_further_row(arena, table, node, continues);
        add_quota_cells(arena, table, node->quotas[i], node->on_nodes);
    }
}

static void add_forest_rows(struct arena *arena, struct table *table, const pb_queue_state *node,
                            const bool *continues)
{
    if (node->depth == 0)
        table_cell(table, COLOUR_BOLD, "root of %s", node->tree);
    else
        table_cell(table, node->hard ? COLOUR_NONE : COLOUR_DIM, node->hard ? "hard" : "soft");
    if (node->n_quotas == 0)
        add_blanks(table, 6);
    for (size_t i = 0; i < node->n_quotas; i++) {
        if (i > 0)
            begin_further_row(arena, table, node, continues);
        add_usage_cells(arena, table, node->quotas[i]);
        add_amount(table, node->quotas[i], node->quotas[i]->free);
    }
}

static bool has_standings(const pb_queue_report *report)
{
    for (size_t i = 0; i < report->n_nodes; i++) {
        if (report->nodes[i]->standing != NULL)
            return true;
    }
    return false;
}

/* The columns for one sort of queue. */
struct layout {
    const char *headings[13];
    void (*add_rows)(struct arena *arena, struct table *table, const pb_queue_state *node,
                     const bool *continues);
    const char *legend; /* optional */
};

static const struct layout *layout_of(const pb_queue_report *report)
{
    static const struct layout of_quota = {
        {"QUEUE", "RUNNING", "PENDING", "SHARE", "FLAVOR", "RESOURCE", "", "USED", "QUOTA",
         "BORROWED", "LENT", "FREE"},
        add_quota_rows,
        "█ used  ▒ lent  · idle  + borrowed",
    };
    static const struct layout on_nodes = {
        {"QUEUE", "RUNNING", "PENDING", "SHARE", "RESOURCE", "", "USED", "DESERVED", "BORROWED",
         "CEILING", "FREE"},
        add_quota_rows,
        "█ used  · idle  + borrowed",
    };
    static const struct layout by_terms = {
        {"QUEUE", "RUNNING", "PENDING", "PRIORITY", STANDING_HEADINGS},
        add_standing_rows,
    };
    static const struct layout of_forest = {
        {"NODE", "RUNNING", "PENDING", "LIMIT", "RESOURCE", "", "USED", "QUOTA", "BORROWED",
         "FREE"},
        add_forest_rows,
        "█ used  · idle  + borrowed",
    };

    if (report->nodes[0]->tree[0] != '\0')
        return &of_forest;
    if (has_standings(report))
        return &by_terms;
    return report->nodes[0]->on_nodes ? &on_nodes : &of_quota;
}

void print_queue_table(struct arena *arena, const pb_queue_report *report)
{
    const struct layout *layout = layout_of(report);
    struct table *table = table_create(arena, layout->headings);
    bool *continues = ARENA_ARRAY(arena, bool, report->n_nodes); /* no depth is greater */

    for (size_t i = 0; i < report->n_nodes; i++) {
        const pb_queue_state *node = report->nodes[i];

        continues[node->depth] = has_later_sibling(report, i, node->depth);
        add_name_and_counts(arena, table, node, continues);
        layout->add_rows(arena, table, node, continues);
    }
    table_print(table);
    if (layout->legend != NULL)
        print_line(COLOUR_DIM, "%s", layout->legend);
}
