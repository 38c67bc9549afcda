#include <inttypes.h>

#include "base/text.h"
#include "commands.h"
#include "output.h"
#include "service_flags.h"
#include "table.h"

enum {
    CALL_TIMEOUT_MS = 30000
};

static int repair(const struct invocation *call, struct rpc_client *client, struct berth_error *err)
{
    const pb_repair_quota_request *request = PB_NEW(call->arena, repair_quota_request);
    pb_repair_quota_response *response;
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    TRY(rpc_call(client, call->arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS},
                 &response, err));
    if (format != OUTPUT_TABLE)
        return output_message(format, &response->base, err);
    if (response->corrected == 0)
        print_line(COLOUR_GREEN, "Every counter was right.");
    else
        print_line(COLOUR_YELLOW, "%" PRIu32 " counter%s corrected.", response->corrected,
                   plural(response->corrected));
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, repair, err);
}

const struct command command_quota_repair = {
    .name = "quota repair",
    .summary = "work the counters of shared quota out again",
    .description =
        "Rebuilds the limits and counters that each commit is checked against, from the\n"
        "declaration and the pools' charges. It is safe at any time, and needed only if\n"
        "something other than berth has changed them in Redis.",
    .example = "berth quota repair",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_output, NULL},
    .run = run,
};
