/* A DecisionSet as people read it. */
#include "base/text.h"
#include "gpus.h"
#include "output.h"
#include "table.h"

struct totals {
    size_t admitted;
    size_t preempting;
    size_t victims;
    size_t waiting;
};

/* Whether the next target only names further pods, and so can share the row. */
static bool is_continued(const pb_target *target, const pb_target *next)
{
    return text_equal(target->workload, next->workload) &&
           text_equal(target->reason, next->reason) && target->moved_to == NULL &&
           next->moved_to == NULL;
}

static const char *target_words(struct arena *arena, const pb_target *target,
                                const char *beneficiary)
{
    if (target->claimant[0] != '\0')
        return arena_printf(arena, "makes room for %s in pool %s", target->claimant,
                            target->claimant_pool);
    if (beneficiary == NULL)
        return target->message;
    if (target->moved_to != NULL && target->n_pods > 0)
        return arena_printf(arena, "makes room for %s: %s goes to %s", beneficiary, target->pods[0],
                            placement_words(arena, target->moved_to));
    return arena_printf(arena, "%s room for %s",
                        target->already_evicted ? "is already leaving, which makes" : "makes",
                        beneficiary);
}

static void add_target_rows(struct arena *arena, struct table *table, pb_target *const *targets,
                            size_t count, const char *beneficiary)
{
    for (size_t i = 0; i < count; i++) {
        const pb_target *target = targets[i];
        size_t pods = target->n_pods;

        while (beneficiary != NULL && i + 1 < count && is_continued(target, targets[i + 1]))
            pods += targets[++i]->n_pods;
        table_cell(table, COLOUR_NONE, "%s%s", beneficiary != NULL ? "  " : "", target->workload);
        table_cell(table, COLOUR_NONE, "%s", target->queue);
        if (pods > 0 && !target->whole)
            table_cell(table, COLOUR_RED, "%s %zu pod%s",
                       target->moved_to != NULL ? "move" : "evict", pods, plural(pods));
        else
            table_cell(table, COLOUR_RED, "evict");
        table_cell(table, COLOUR_NONE, "%s", target->reason);
        table_cell(table, COLOUR_DIM, "%s", target_words(arena, target, beneficiary));
    }
}

/* A row for each pod that shares GPUs. */
static void add_sharing_rows(struct arena *arena, struct table *table,
                             pb_placement *const *placements, size_t count, bool starts)
{
    for (size_t i = 0; i < count; i++) {
        if (placements[i]->n_gpus == 0 || placements[i]->n_pods == 0)
            continue;
        table_cell(table, COLOUR_NONE, "  %s", placements[i]->pods[0]);
        table_cell(table, COLOUR_NONE, "%s", "");
        table_cell(table, COLOUR_DIM, "%s", starts ? "start" : "reserve");
        table_cell(table, COLOUR_NONE, "%s", "");
        table_cell(table, COLOUR_DIM, "on %s", placement_words(arena, placements[i]));
    }
}

enum colour verdict_colour(Berth__V1__Verdict verdict)
{
    if (verdict == PB_ENUM(VERDICT, ADMIT))
        return COLOUR_GREEN;
    return verdict == PB_ENUM(VERDICT, PREEMPT) ? COLOUR_CYAN : COLOUR_YELLOW;
}

static void add_decision_rows(struct arena *arena, struct table *table, const pb_decision *decision)
{
    table_cell(table, COLOUR_NONE, "%s", decision->workload);
    table_cell(table, COLOUR_NONE, "%s", decision->queue[0] != '\0' ? decision->queue : "-");
    table_cell(table, verdict_colour(decision->verdict), "%s", verdict_name(decision->verdict));
    table_cell(table, COLOUR_NONE, "%s", decision->reason);
    if (decision->plugin[0] != '\0')
        table_cell(table, COLOUR_NONE, "%s [%s]", decision->message, decision->plugin);
    else
        table_cell(table, COLOUR_NONE, "%s", decision->message);
    for (size_t i = 0; i < decision->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = decision->pod_sets[i];

        add_sharing_rows(arena, table, grant->placements, grant->n_placements,
                         decision->verdict == PB_ENUM(VERDICT, ADMIT));
        add_sharing_rows(arena, table, grant->reservations, grant->n_reservations, false);
    }
    add_target_rows(arena, table, decision->targets, decision->n_targets, decision->workload);
}

void output_decision_table(const pb_decision_set *decisions)
{
    static const char *const headings[] = {"WORKLOAD", "QUEUE", "VERDICT", "REASON", "WHY", NULL};

    if (decisions->n_decisions == 0 && decisions->n_evictions == 0)
        return;

    struct arena arena = {0};
    struct table *table = table_create(&arena, headings);
    for (size_t i = 0; i < decisions->n_decisions; i++)
        add_decision_rows(&arena, table, decisions->decisions[i]);
    add_target_rows(&arena, table, decisions->evictions, decisions->n_evictions, NULL);
    table_print(table);
    arena_free(&arena);
}

/* The targets of one workload are neighbours. */
static size_t count_workloads(pb_target *const *targets, size_t count)
{
    size_t workloads = 0;

    for (size_t i = 0; i < count; i++)
        workloads += i == 0 || !text_equal(targets[i]->workload, targets[i - 1]->workload);
    return workloads;
}

static struct totals totals_of(const pb_decision_set *decisions)
{
    struct totals totals = {.victims =
                                count_workloads(decisions->evictions, decisions->n_evictions)};

    for (size_t i = 0; i < decisions->n_decisions; i++) {
        const pb_decision *decision = decisions->decisions[i];

        totals.admitted += decision->verdict == PB_ENUM(VERDICT, ADMIT);
        totals.preempting += decision->verdict == PB_ENUM(VERDICT, PREEMPT);
        totals.waiting += decision->verdict == PB_ENUM(VERDICT, WAIT);
        totals.victims += count_workloads(decision->targets, decision->n_targets);
    }
    return totals;
}

int output_decisions(enum output_format format, const pb_decision_set *decisions,
                     struct berth_error *err)
{
    if (format != OUTPUT_TABLE)
        return output_message(format, &decisions->base, err);

    const struct totals totals = totals_of(decisions);
    output_decision_table(decisions);
    if (decisions->n_decisions == 0 && totals.victims == 0)
        print_line(COLOUR_DIM, "No workload is pending.");
    else
        print_line(COLOUR_DIM, "%zu admitted, %zu preempting, %zu to evict, %zu waiting",
                   totals.admitted, totals.preempting, totals.victims, totals.waiting);
    for (size_t i = 0; i < decisions->n_warnings; i++)
        say("warning: %s", decisions->warnings[i]->message);
    return output_flush(err);
}
