#include "forest_changes.h"

#include "engine/shortfall.h"
#include "forest/forest.h"
#include "table.h"

static void print_grant(struct arena *arena, const pb_allocate_request *request,
                        const pb_allocate_response *response)
{
    const struct forest_amounts demand = forest_amounts_of(request->demand);
    struct text line = {.arena = arena};

    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++)
        text_printf(&line, "%s%s %s", i > 0 ? ", " : "",
                    amount_format(forest_resources[i], demand.of[i]).text, forest_resources[i]);
    for (size_t i = 0; i < response->n_seats; i++) {
        const pb_seat *seat = response->seats[i];

        text_printf(&line, "%s%s/%s", i > 0 ? " and " : " in ", seat->tree, seat->leaf);
        if (!text_equal(seat->node, seat->leaf))
            text_printf(&line, " (borrowing from %s)", seat->node);
    }
    print_line(COLOUR_GREEN, "%s holds %s", request->id, text_string(&line));
    for (size_t i = 0; i < response->n_victims; i++)
        print_line(COLOUR_RED, "  %s is preempted", response->victims[i]);
}

static void print_refusal(struct arena *arena, const char *id, const pb_allocate_response *response)
{
    print_line(COLOUR_YELLOW, "%s is refused: %s", id, response->message);
    for (size_t i = 0; i < response->n_shortfalls; i++) {
        struct text words = {.arena = arena};

        shortfall_describe(&words, response->shortfalls[i]);
        print_line(COLOUR_DIM, "  %s", text_string(&words));
    }
}

/* An entry may be damaged, or of a later version. */
void print_forest_change(const pb_forest_change *change)
{
    const pb_allocate_response *allocation =
        change->call_case == FOREST_CALL(ALLOCATE) ? change->allocate_response : NULL;
    struct arena arena = {0};

    if (allocation != NULL && allocation->fits)
        print_grant(&arena, change->allocate, allocation);
    else if (allocation != NULL)
        print_refusal(&arena, change->allocate->id, allocation);
    else if (change->call_case == FOREST_CALL(RELEASE) && change->release_response != NULL)
        print_line(COLOUR_NONE, "%s %s", change->release->id,
                   change->release_response->released ? "is released" : "held no quota");
    else if (change->call_case == FOREST_CALL(DECLARE))
        print_line(COLOUR_NONE, "The trees are declared, with %zu node%s.",
                   change->declare->n_nodes, plural(change->declare->n_nodes));
    else
        print_line(COLOUR_DIM, "A change that this berth does not know.");
    arena_free(&arena);
}

int output_forest_change(enum output_format format, const pb_forest_change *change,
                         struct berth_error *err)
{
    if (format != OUTPUT_TABLE)
        return output_record(format, &change->base, err);
    print_forest_change(change);
    return output_flush(err);
}
