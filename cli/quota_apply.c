#include "commands.h"
#include "inputs.h"
#include "output.h"
#include "service_flags.h"
#include "table.h"

enum {
    CALL_TIMEOUT_MS = 30000
};

static const struct flag flag_withdraw = {
    .name = "withdraw",
    .value = "SYSTEM",
    .choices = "kueue volcano kai mcad",
    .help = "drop all declared queues (kueue, volcano or kai), or the forest (mcad)",
};

static int send(const struct invocation *call, struct rpc_client *client, struct inputs *inputs,
                struct berth_error *err)
{
    pb_apply_quota_request *request = PB_NEW(call->arena, apply_quota_request);
    pb_apply_quota_response *response;
    char *system = pb_string(flag_text(call, &flag_withdraw));
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    if (system == NULL || call->operand_count > 0)
        TRY(inputs_read_manifests(call, inputs, err));
    request->declaration = inputs->snapshot;
    for (size_t i = 0; inputs->snapshot != NULL && i < inputs->snapshot->n_warnings; i++)
        say("warning: %s", inputs->snapshot->warnings[i]->message);
    request->withdraw = &system;
    request->n_withdraw = system != NULL;

    TRY(rpc_call(client, call->arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS},
                 &response, err));
    if (format != OUTPUT_TABLE)
        return output_message(format, &response->base, err);
    if (!response->changed)
        print_line(COLOUR_DIM, "Nothing has changed.");
    else if (request->declaration == NULL)
        print_line(COLOUR_GREEN, "Withdrawn.");
    else
        print_line(COLOUR_GREEN, "Declared. `berth quota show` tells who holds what.");
    return BERTH_OK;
}

static int apply(const struct invocation *call, struct rpc_client *client, struct berth_error *err)
{
    struct inputs inputs = {0};
    const int status = send(call, client, &inputs, err);

    inputs_release(&inputs);
    return status;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, apply, err);
}

const struct command command_quota_apply = {
    .name = "quota apply",
    .operands = INPUT_OPERANDS,
    .summary = "declare quota that all pools share",
    .description = "Declares the input's ClusterQueues and Cohorts, and the Queues of Volcano and\n"
                   "KAI, in place of all those declared before. A pool's queue of the same name\n"
                   "then takes that quota, against what all pools use. What they already run is\n"
                   "counted, and nobody is evicted.\n"
                   "QuotaSubtrees likewise replace the trees of MCAD's shared forest.",
    .example = "berth quota apply examples/story/queues.yaml\n"
               "berth quota apply --withdraw kueue",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_withdraw, &flag_output, NULL},
    .run = run,
};
