#include "engine/explain.h"

#include <inttypes.h>

#include "commands.h"
#include "explanation.h"
#include "inputs.h"
#include "ledger/pools.h"
#include "output.h"
#include "service_flags.h"

enum {
    CALL_TIMEOUT_MS = 60000
};

static const struct flag flag_pool = {
    .name = "pool",
    .value = "NAME",
    .fallback = "default",
    .help = "with no files: the served pool to ask about",
};

static int explain_files(const struct invocation *call, struct inputs *inputs,
                         struct berth_error *err)
{
    struct invocation on_files = *call;
    pb_explanation *explanation;
    enum output_format format;

    on_files.operands++;
    on_files.operand_count--;
    TRY(output_format_of(call, &format, err));
    TRY(inputs_read(&on_files, inputs, err));

    const struct engine_input input = inputs_for_engine(inputs);
    TRY(engine_explain(call->arena, &input, call->operands[0], &explanation, err));
    if (format != OUTPUT_TABLE)
        return output_message(format, &explanation->base, err);
    explanation_print(call->arena, explanation);
    return BERTH_OK;
}

static int explain_served(const struct invocation *call, struct rpc_client *client,
                          struct berth_error *err)
{
    pb_explain_request *request = PB_NEW(call->arena, explain_request);
    pb_explain_response *response;
    enum output_format format;

    request->pool = pb_string(flag_text(call, &flag_pool));
    request->workload = call->operands[0];
    TRY(output_format_of(call, &format, err));
    TRY(pool_name_check(request->pool, err));
    if (flag_text(call, &flag_profile) != NULL || flag_text(call, &flag_config) != NULL ||
        flag_text(call, &flag_now) != NULL)
        say("a served pool is explained by its own policy and clock");

    TRY(rpc_call(client, call->arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS},
                 &response, err));
    say("pool %s, generation %" PRIu64 ", as decided in entry %" PRIu64, request->pool,
        response->generation, response->sequence);
    if (format != OUTPUT_TABLE)
        return output_message(format, &response->explanation->base, err);
    explanation_print(call->arena, response->explanation);
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    if (call->operand_count == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "name a workload, as NAMESPACE/NAME");

    struct inputs inputs = {0};
    const int status = call->operand_count > 1 ? explain_files(call, &inputs, err)
                                               : with_client(call, explain_served, err);
    inputs_release(&inputs);
    if (status == BERTH_UNAVAILABLE)
        error_prefix(err, "no files were named, so the server was asked");
    return status == BERTH_NOT_FOUND ? BERTH_INVALID_ARGUMENT : status;
}

const struct command command_explain = {
    .name = "explain",
    .operands = "NAMESPACE/NAME [" INPUT_OPERANDS "]",
    .summary = "tell why one workload starts, waits or is evicted",
    .description = "Tells one workload's story in numbers: its place in line, each flavor and the\n"
                   "limit that stops it, who holds that quota, and which victims were considered.\n"
                   "NAME is the workload's, or that of its job.\n"
                   "With files it needs no server. Without, it asks about a pool's latest answer.",
    .example = "berth explain serving/launch examples/story/{queues,3-reclaim}.yaml\n"
               "berth explain serving/launch --pool lab",
    .flags =
        (const struct flag *const[]){INPUT_FLAGS, CLIENT_FLAGS, &flag_pool, &flag_output, NULL},
    .run = run,
};
