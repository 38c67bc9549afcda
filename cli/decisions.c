/* A DecisionSet as people read it. */
#include "base/text.h"
#include "output.h"
#include "table.h"

struct totals {
    size_t admitted;
    size_t preempting;
    size_t victims;
    size_t waiting;
};

static void add_target_rows(struct table *table, pb_target *const *targets, size_t count,
                            const char *beneficiary)
{
    for (size_t i = 0; i < count; i++) {
        const pb_target *target = targets[i];

        table_cell(table, COLOUR_NONE, "%s%s", beneficiary != NULL ? "  " : "", target->workload);
        table_cell(table, COLOUR_NONE, "%s", target->queue);
        if (target->n_pods > 0)
            table_cell(table, COLOUR_RED, "evict %zu pod%s", target->n_pods,
                       plural(target->n_pods));
        else
            table_cell(table, COLOUR_RED, "evict");
        table_cell(table, COLOUR_NONE, "%s", target->reason);
        if (beneficiary == NULL)
            table_cell(table, COLOUR_DIM, "%s", target->message);
        else
            table_cell(table, COLOUR_DIM, "%s room for %s",
                       target->already_evicted ? "is already leaving, which makes" : "makes",
                       beneficiary);
    }
}

static void add_decision_rows(struct table *table, const pb_decision *decision)
{
    table_cell(table, COLOUR_NONE, "%s", decision->workload);
    table_cell(table, COLOUR_NONE, "%s", decision->queue[0] != '\0' ? decision->queue : "-");
    if (decision->verdict == PB_ENUM(VERDICT, ADMIT))
        table_cell(table, COLOUR_GREEN, "ADMIT");
    else if (decision->verdict == PB_ENUM(VERDICT, PREEMPT))
        table_cell(table, COLOUR_CYAN, "PREEMPT");
    else
        table_cell(table, COLOUR_YELLOW, "WAIT");
    table_cell(table, COLOUR_NONE, "%s", decision->reason);
    if (decision->plugin[0] != '\0')
        table_cell(table, COLOUR_NONE, "%s [%s]", decision->message, decision->plugin);
    else
        table_cell(table, COLOUR_NONE, "%s", decision->message);
    add_target_rows(table, decision->targets, decision->n_targets, decision->workload);
}

void output_decision_table(const pb_decision_set *decisions)
{
    static const char *const headings[] = {"WORKLOAD", "QUEUE", "VERDICT", "REASON", "WHY", NULL};

    if (decisions->n_decisions == 0 && decisions->n_evictions == 0)
        return;

    struct arena arena = {0};
    struct table *table = table_create(&arena, headings);
    for (size_t i = 0; i < decisions->n_decisions; i++)
        add_decision_rows(table, decisions->decisions[i]);
    add_target_rows(table, decisions->evictions, decisions->n_evictions, NULL);
    table_print(table);
    arena_free(&arena);
}

static struct totals totals_of(const pb_decision_set *decisions)
{
    struct totals totals = {.victims = decisions->n_evictions};

    for (size_t i = 0; i < decisions->n_decisions; i++) {
        const pb_decision *decision = decisions->decisions[i];

        totals.admitted += decision->verdict == PB_ENUM(VERDICT, ADMIT);
        totals.preempting += decision->verdict == PB_ENUM(VERDICT, PREEMPT);
        totals.waiting += decision->verdict == PB_ENUM(VERDICT, WAIT);
        totals.victims += decision->n_targets;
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
