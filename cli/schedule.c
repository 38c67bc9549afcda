#include <stdio.h>

#include "base/clock.h"
#include "commands.h"
#include "engine/engine.h"
#include "inputs.h"
#include "output.h"

static const struct flag flag_stats = {
    .name = "stats",
    .help = "end stderr with a line of JSON: the seconds spent reading, deciding and writing",
};

/* Returns the seconds since *start, and starts again. */
static double lap(int64_t *start_ns)
{
    const int64_t previous_ns = *start_ns;

    *start_ns = clock_ns(CLOCK_MONOTONIC);
    return (double)(*start_ns - previous_ns) / 1e9;
}

static int schedule(const struct invocation *call, struct inputs *inputs, struct berth_error *err)
{
    enum output_format format;
    TRY(output_format_of(call, &format, err));

    arena_reuse_huge_blocks(); /* deciding takes over what reading has freed */

    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    TRY(inputs_read(call, inputs, err));
    const double read_seconds = lap(&start_ns);

    const struct engine_input input = inputs_for_engine(inputs);
    struct engine_output output;
    TRY(engine_decide(call->arena, &input, &output, err));
    const double decide_seconds = lap(&start_ns);

    TRY(output_decisions(format, output.decisions, err));
    if (flag_is_on(call, &flag_stats))
        fprintf(stderr, "{\"readSeconds\":%.6f,\"decideSeconds\":%.6f,\"writeSeconds\":%.6f}\n",
                read_seconds, decide_seconds, lap(&start_ns));
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    struct inputs inputs = {0};
    const int status = schedule(call, &inputs, err);

    inputs_release(&inputs);
    return status;
}

const struct command command_schedule = {
    .name = "schedule",
    .operands = INPUT_OPERANDS,
    .summary = "decide once on manifests, with no server",
    .description = "Reads Kubernetes manifests, YAML or JSON, and prints one decision for each\n"
                   "pending workload: ADMIT, PREEMPT with its victims, or WAIT with the reason.\n"
                   "It changes nothing, and needs no server.",
    .example = "berth schedule examples/story/queues.yaml examples/story/1-admit.yaml\n"
               "kubectl get ns,resourceflavors,cohorts,clusterqueues,localqueues,workloads \\\n"
               "  -A -o yaml | berth schedule -",
    .flags = (const struct flag *const[]){INPUT_FLAGS, &flag_output, &flag_stats, NULL},
    .run = run,
};
