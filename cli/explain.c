#include "engine/explain.h"

#include <inttypes.h>

#include "base/timestamp.h"
#include "commands.h"
#include "explanation.h"
#include "history_flags.h"
#include "inputs.h"
#include "ledger/pools.h"
#include "output.h"
#include "progress.h"
#include "status_line.h"
#include "timeline.h"

enum {
    CALL_TIMEOUT_MS = 60000
};

static const struct flag flag_pool = {
    .name = "pool",
    .value = "NAME",
    .fallback = "default",
    .help = "with no files: the served pool to ask about",
};

static const struct flag flag_entry = {
    .name = "entry",
    .value = "SEQUENCE",
    .help = "with no files: explain as of this entry, instead of the pool's latest",
};

static const struct flag flag_at = {
    .name = "at",
    .value = "TIME",
    .help = "likewise, as of a time: RFC 3339, or how long ago, such as 90m",
};

static int explain_files(const struct invocation *call, struct inputs *inputs,
                         struct berth_error *err)
{
    struct invocation on_files = *call;
    pb_explanation *explanation;
    enum output_format format;

    if (flag_text(call, &flag_entry) != NULL || flag_text(call, &flag_at) != NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--entry and --at are for a server's history, and files have none");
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

static int read_question(const struct invocation *call, pb_explain_request *request,
                         struct berth_error *err)
{
    const char *pool = flag_text(call, &flag_pool);
    int64_t sequence = 0;

    TRY(flag_integer(call, &flag_entry, 1, INT64_MAX, &sequence, err));
    TRY(flag_moment_ms(call, &flag_at, &request->at_ms, err));
    TRY(pool_name_check(pool, err));
    request->workload = call->operands[0];
    request->sequence = (uint64_t)sequence;
    /* An entry knows its pool. */
    if (sequence == 0 || pool != flag_pool.fallback)
        request->pool = pb_string(pool);
    if (flag_text(call, &flag_profile) != NULL || flag_text(call, &flag_config) != NULL ||
        flag_text(call, &flag_now) != NULL)
        say("a served pool is explained by its own policy and clock");
    return BERTH_OK;
}

static int ask(const struct history *history, struct arena *arena,
               const pb_explain_request *request, pb_explain_response **response,
               struct berth_error *err)
{
    return rpc_call(history->broker, arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS},
                    response, err);
}

/* For a workload that has finished, or was deleted. If history does not know it either, this fails
 * with BERTH_NOT_FOUND and leaves err alone. */
static int ask_as_last_seen(const struct history *history, struct arena *arena,
                            pb_explain_request *request, pb_explain_response **response,
                            struct berth_error *err)
{
    const struct timeline_query query = {request->pool, request->workload, .at_ms = request->at_ms};
    struct timeline timeline;

    TRY(timeline_read(history, arena, query, &timeline, err));
    if (timeline.count_by_then == 0)
        return BERTH_NOT_FOUND;
    say("the pool's %s does not have %s, so this is as of its last event",
        request->at_ms != 0 ? "snapshot of that time" : "latest snapshot", request->workload);
    request->sequence = timeline.items[timeline.count_by_then - 1]->sequence;
    request->at_ms = 0;
    return ask(history, arena, request, response, err);
}

static int print_served(const struct invocation *call, const struct history *history,
                        const pb_explain_response *response, enum output_format format,
                        struct berth_error *err)
{
    const pb_explanation *explanation = response->explanation;
    const struct timeline_query query = {response->pool, explanation->workload, response->sequence};
    struct timeline timeline;

    say("pool %s, generation %" PRIu64 ", as decided in entry %" PRIu64 " at %s", response->pool,
        response->generation, response->sequence, timestamp_format(response->committed_ms).text);
    if (format != OUTPUT_TABLE)
        return output_message(format, &explanation->base, err);

    explanation_print(call->arena, explanation);
    TRY(output_flush(err));
    TRY(timeline_read(history, call->arena, query, &timeline, err));
    timeline_print(call->arena, &timeline, explanation->workload);
    return BERTH_OK;
}

static int ask_and_print(const struct invocation *call, const struct history *history,
                         struct berth_error *err)
{
    pb_explain_request *request = PB_NEW(call->arena, explain_request);
    pb_explain_response *response;
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    TRY(read_question(call, request, err));

    int status = ask(history, call->arena, request, &response, err);
    if (status == BERTH_NOT_FOUND && request->sequence == 0)
        status = ask_as_last_seen(history, call->arena, request, &response, err);
    if (status == BERTH_NOT_FOUND && request->pool[0] != '\0' &&
        flag_text(call, &flag_pool) == flag_pool.fallback)
        error_prefix(err, "with no --pool, the pool \"%s\" was asked", request->pool);
    TRY(status);
    return print_served(call, history, response, format, err);
}

static int explain_served(const struct invocation *call, struct rpc_client *client,
                          struct berth_error *err)
{
    struct progress progress;
    const struct history history = {.broker = client, .listener = progress_start(&progress)};
    const int status = ask_and_print(call, &history, err);

    status_line_erase();
    return status;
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
                   "With files it needs no server. Without, it asks about a pool's latest answer,\n"
                   "or an earlier one, and adds the workload's timeline.",
    .example = "berth explain serving/launch examples/story/{queues,3-reclaim}.yaml\n"
               "berth explain serving/launch --pool lab\n"
               "berth explain research/sweep --pool lab --at 9h",
    .flags = (const struct flag *const[]){INPUT_FLAGS, CLIENT_FLAGS, &flag_pool, &flag_entry,
                                          &flag_at, &flag_output, NULL},
    .run = run,
};
