#include "explanation.h"

#include "base/amount.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "engine/shortfall.h"
#include "gpus.h"
#include "standings.h"
#include "table.h"

static void amount_cell(struct table *table, const char *resource, int64_t amount)
{
    table_cell(table, COLOUR_NONE, "%s", amount_format(resource, amount).text);
}

static void print_place(struct arena *arena, const pb_place *place)
{
    struct text ahead = {.arena = arena};

    for (size_t i = 0; i < place->n_ahead; i++)
        text_printf(&ahead, "%s%s", i == 0 ? ", behind " : ", ", place->ahead[i]);
    if (place->position - 1 > place->n_ahead)
        text_printf(&ahead, " and %zu more", place->position - 1 - place->n_ahead);
    print_line(COLOUR_NONE, "In line since %s, at place %u of %u%s.",
               timestamp_format(place->queued_ms).text, place->position, place->line_length,
               text_string(&ahead));
}

static void add_resource_row(struct table *table, const pb_flavor_trial *flavor,
                             const pb_resource_trial *trial)
{
    static const struct {
        enum colour colour;
        const char *words;
    } prospects[] = {
        [PB_ENUM(PROSPECT, UNSPECIFIED)] = {COLOUR_NONE, "unknown"},
        [PB_ENUM(PROSPECT, EXCEEDS_CAPACITY)] = {COLOUR_RED, "never fits"},
        [PB_ENUM(PROSPECT, MAY_NOT_PREEMPT)] = {COLOUR_YELLOW, "short, and may not preempt"},
        [PB_ENUM(PROSPECT, NO_VICTIMS)] = {COLOUR_YELLOW, "short, and finds no victims"},
        [PB_ENUM(PROSPECT, PREEMPTS)] = {COLOUR_CYAN, "fits by preempting"},
        [PB_ENUM(PROSPECT, RECLAIMS)] = {COLOUR_CYAN, "fits by reclaiming"},
        [PB_ENUM(PROSPECT, FITS)] = {COLOUR_GREEN, "fits"},
    };
    const size_t known = (size_t)trial->prospect < COUNT_OF(prospects) ? trial->prospect : 0;
    const pb_shortfall *quota = trial->quota;

    table_cell(table, COLOUR_NONE, "%s", flavor->pod_set);
    table_cell(table, COLOUR_NONE, "%s%s", flavor->flavor, flavor->chosen ? " (best)" : "");
    table_cell(table, COLOUR_NONE, "%s", quota->resource);
    amount_cell(table, quota->resource, quota->need);
    amount_cell(table, quota->resource, quota->free);
    amount_cell(table, quota->resource, quota->capacity);
    table_cell(table, COLOUR_NONE, "%s%s", shortfall_limit_words(quota), quota->limit_at);
    table_cell(table, prospects[known].colour, "%s%s", prospects[known].words,
               trial->borrows && trial->prospect != PB_ENUM(PROSPECT, EXCEEDS_CAPACITY)
                   ? " (borrowing)"
                   : "");
}

static void print_flavors(struct arena *arena, const pb_explanation *explanation)
{
    static const char *const headings[] = {"POD SET", "FLAVOR", "RESOURCE", "NEED", "FREE",
                                           "AT MOST", "LIMIT",  "RESULT",   NULL};
    struct table *table = table_create(arena, headings);

    for (size_t i = 0; i < explanation->n_flavors; i++) {
        const pb_flavor_trial *flavor = explanation->flavors[i];

        for (size_t k = 0; k < flavor->n_resources; k++)
            add_resource_row(table, flavor, flavor->resources[k]);
        if (flavor->unsuitable[0] == '\0')
            continue;
        table_cell(table, COLOUR_NONE, "%s", flavor->pod_set);
        table_cell(table, COLOUR_NONE, "%s", flavor->flavor);
        for (size_t column = 2; headings[column + 1] != NULL; column++)
            table_cell(table, COLOUR_DIM, "-");
        table_cell(table, COLOUR_RED, "%s", flavor->unsuitable);
    }
    print_heading(explanation->had_turn ? "At its turn" : "It had no turn. One now would find");
    table_print(table);
}

static void print_holders(struct arena *arena, const pb_explanation *explanation)
{
    static const char *const headings[] = {"FLAVOR", "RESOURCE", "QUEUE", "USES",
                                           "OWNS",   "MOST IN",  NULL};
    struct table *table = table_create(arena, headings);

    for (size_t i = 0; i < explanation->n_holders; i++) {
        const pb_holder *holder = explanation->holders[i];
        struct text largest = {.arena = arena};

        for (size_t k = 0; k < holder->n_largest; k++)
            text_printf(&largest, "%s%s (%s)", k > 0 ? ", " : "", holder->largest[k]->workload,
                        amount_format(holder->resource, holder->largest[k]->amount).text);
        if (holder->workload_count > holder->n_largest)
            text_printf(&largest, " and %zu more", holder->workload_count - holder->n_largest);
        if (holder->n_pools > 0) {
            text_add(&largest, largest.length > 0 ? "; " : "");
            shortfall_name_pools(&largest, holder->pools, holder->n_pools);
        }
        table_cell(table, COLOUR_NONE, "%s", holder->flavor);
        table_cell(table, COLOUR_NONE, "%s", holder->resource);
        table_cell(table, COLOUR_NONE, "%s", holder->queue);
        amount_cell(table, holder->resource, holder->used);
        amount_cell(table, holder->resource, holder->nominal);
        table_cell(table, COLOUR_NONE, "%s",
                   largest.length > 0 ? text_string(&largest) : "admissions that are held");
    }
    print_heading("Who held what was short");
    table_print(table);
}

static void print_fates(struct arena *arena, const pb_explanation *explanation)
{
    static const char *const headings[] = {"CANDIDATE", "QUEUE", "PRIORITY", "FATE", "WHY", NULL};
    const bool is_carried_out =
        explanation->decision != NULL && explanation->decision->n_targets > 0;
    struct table *table = table_create(arena, headings);

    for (size_t i = 0; i < explanation->n_fates; i++) {
        const pb_fate *fate = explanation->fates[i];
        const bool is_chosen =
            text_equal(fate->reason, "Chosen") || text_equal(fate->reason, "Moved");

        for (size_t k = 0; k < fate->n_candidates; k++) {
            const pb_candidate *candidate = fate->candidates[k];

            table_cell(table, COLOUR_NONE, "%s",
                       candidate->pod[0] != '\0' ? candidate->pod : candidate->workload);
            table_cell(table, COLOUR_NONE, "%s", candidate->queue);
            table_cell(table, COLOUR_NONE, "%d", candidate->priority);
            table_cell(table, is_chosen ? COLOUR_RED : COLOUR_NONE, "%s", fate->reason);
            if (k > 0)
                table_cell(table, COLOUR_DIM, "likewise");
            else
                table_cell(table, COLOUR_NONE, "%s%s", fate->message,
                           is_chosen && !is_carried_out ? " of a plan that has to wait" : "");
        }
        if (fate->count == fate->n_candidates)
            continue;
        table_cell(table, COLOUR_DIM, "and %zu more", fate->count - fate->n_candidates);
        table_cell(table, COLOUR_NONE, "%s", "");
        table_cell(table, COLOUR_NONE, "%s", "");
        table_cell(table, COLOUR_NONE, "%s", fate->reason);
        table_cell(table, COLOUR_DIM, "likewise");
    }
    print_heading("Victims that were considered");
    table_print(table);
}

static void print_steps(struct arena *arena, const pb_explanation *explanation)
{
    struct table *table =
        table_create(arena, (const char *const[]){"ACTION", "PLUGIN", "STEP", NULL});

    for (size_t i = 0; i < explanation->n_steps; i++) {
        const pb_step *step = explanation->steps[i];

        table_cell(table, COLOUR_NONE, "%s", step->action);
        table_cell(table, COLOUR_RED, "%s", step->plugin);
        table_cell(table, COLOUR_NONE, "%s", step->message);
    }
    print_heading("What the actions did");
    table_print(table);
    if (explanation->steps_left_out > 0)
        print_line(COLOUR_DIM, "and %u more step%s", explanation->steps_left_out,
                   plural(explanation->steps_left_out));
}

static void print_misfit(struct arena *arena, const pb_node_misfit *misfit)
{
    struct table *table =
        table_create(arena, (const char *const[]){"NODES", "CAUSE", "PLUGIN", NULL});

    for (size_t i = 0; i < misfit->n_causes; i++) {
        table_cell(table, COLOUR_NONE, "%u", misfit->causes[i]->node_count);
        table_cell(table, COLOUR_NONE, "%s%s%s", misfit->causes[i]->cause,
                   misfit->causes[i]->resource[0] != '\0' ? ": " : "", misfit->causes[i]->resource);
        table_cell(table, COLOUR_RED, "%s", misfit->causes[i]->plugin);
    }
    print_heading(arena_printf(arena, "Why no node takes %s", misfit->pod));
    table_print(table);
}

static void print_standings(struct arena *arena, const pb_explanation *explanation)
{
    struct table *table =
        table_create(arena, (const char *const[]){"QUEUE", STANDING_HEADINGS, NULL});

    for (size_t i = 0; i < explanation->n_standings; i++) {
        const pb_queue_standing *standing = explanation->standings[i];

        for (size_t k = 0; k < standing->n_resources; k++) {
            table_cell(table, COLOUR_NONE, "%s", k == 0 ? standing->queue : "");
            standing_cells(table, standing->resources[k]);
        }
    }
    print_heading("Its queue and those above, before any decision");
    table_print(table);
}

static void print_moves(struct arena *arena, const pb_explanation *explanation)
{
    for (size_t i = 0; i < explanation->n_evictions; i++) {
        const pb_target *target = explanation->evictions[i];

        if (target->moved_to != NULL && target->n_pods > 0)
            print_line(COLOUR_NONE, "%s moves to %s.", target->pods[0],
                       placement_words(arena, target->moved_to));
    }
}

static void print_running(const pb_explanation *explanation)
{
    for (size_t i = 0; i < explanation->n_usage; i++) {
        const pb_usage *usage = explanation->usage[i];

        print_line(COLOUR_NONE, "It holds %s %s%s%s.",
                   amount_format(usage->resource, usage->amount).text, usage->resource,
                   usage->flavor[0] != '\0' ? " in " : "", usage->flavor);
    }
    if (explanation->eviction != NULL) {
        print_line(COLOUR_NONE,
                   "The rule is %s. Its owner is told:", explanation->eviction->reason);
        print_line(COLOUR_DIM, "  %s", explanation->eviction->message);
    }
}

void explanation_print(struct arena *arena, const pb_explanation *explanation)
{
    print_line(COLOUR_BOLD, "%s %s", explanation->workload, explanation->summary);
    print_line(COLOUR_NONE, "Queue %s, priority %d%s%s.",
               explanation->queue[0] != '\0' ? explanation->queue : "none", explanation->priority,
               explanation->decision != NULL ? ", reason " : "",
               explanation->decision != NULL ? explanation->decision->reason : "");
    if (explanation->running)
        print_running(explanation);
    print_moves(arena, explanation);
    if (explanation->place != NULL)
        print_place(arena, explanation->place);
    if (explanation->n_flavors > 0)
        print_flavors(arena, explanation);
    if (explanation->n_steps > 0)
        print_steps(arena, explanation);
    if (explanation->decision != NULL && explanation->decision->misfit != NULL &&
        explanation->decision->misfit->n_causes > 0)
        print_misfit(arena, explanation->decision->misfit);
    if (explanation->n_holders > 0)
        print_holders(arena, explanation);
    if (explanation->n_fates > 0)
        print_fates(arena, explanation);
    if (explanation->n_standings > 0)
        print_standings(arena, explanation);
    gpus_print(arena, "GPUs of the nodes in question, before any decision", explanation->gpus,
               explanation->n_gpus);
}
