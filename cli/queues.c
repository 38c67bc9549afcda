#include "commands.h"
#include "engine/explain.h"
#include "gpus.h"
#include "inputs.h"
#include "output.h"
#include "queue_table.h"
#include "table.h"

static void print_report(struct arena *arena, const pb_queue_report *report)
{
    if (report->n_nodes > 0)
        print_queue_table(arena, report);
    else
        print_line(COLOUR_DIM, "There is no queue.");
    gpus_print(arena, "GPUs of each node", report->gpus, report->n_gpus);
    for (size_t i = 0; i < report->n_warnings; i++)
        say("warning: %s", report->warnings[i]->message);
}

static int describe(const struct invocation *call, struct inputs *inputs, struct berth_error *err)
{
    enum output_format format;
    pb_queue_report *report;

    TRY(output_format_of(call, &format, err));
    TRY(inputs_read(call, inputs, err));

    const struct engine_input input = inputs_for_engine(inputs);
    TRY(engine_describe_queues(call->arena, &input, &report, err));
    if (format != OUTPUT_TABLE)
        return output_message(format, &report->base, err);
    print_report(call->arena, report);
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct inputs inputs = {0};
    const int status = describe(call, &inputs, err);

    inputs_release(&inputs);
    return status;
}

const struct command command_queues = {
    .name = "queues",
    .operands = INPUT_OPERANDS,
    .summary = "draw the quota tree, with usage, loans and shares",
    .description =
        "Draws cohorts and queues as the manifests have them, before any decision: what\n"
        "each uses, borrows and lends, its fair share, and how many workloads wait.\n"
        "For KAI's queues it also shows how the GPUs of each node are used.",
    .example = "berth queues examples/story/queues.yaml examples/story/3-reclaim.yaml",
    .flags = (const struct flag *const[]){INPUT_FLAGS, &flag_output, NULL},
    .run = run,
};
