#include "standings.h"

#include "base/amount.h"

static void add_amount(struct table *table, enum colour colour, const char *resource,
                       int64_t amount)
{
    if (amount < 0)
        table_cell(table, COLOUR_DIM, "unlimited");
    else
        table_cell(table, colour, "%s", amount_format(resource, amount).text);
}

void standing_cells(struct table *table, const pb_resource_standing *standing)
{
    const char *resource = standing->resource;
    const bool is_over = standing->fair_share >= 0 && standing->allocated > standing->fair_share;

    table_cell(table, COLOUR_NONE, "%s", resource);
    add_amount(table, is_over ? COLOUR_YELLOW : COLOUR_NONE, resource, standing->allocated);
    add_amount(table, COLOUR_NONE, resource, standing->requested);
    add_amount(table, COLOUR_NONE, resource, standing->deserved);
    add_amount(table, COLOUR_NONE, resource, standing->fair_share);
    if (standing->limit == 0)
        table_cell(table, COLOUR_RED, "0 (forbidden)");
    else
        add_amount(table, COLOUR_NONE, resource, standing->limit);
}
