#include "base/amount.h"
#include "commands.h"
#include "output.h"
#include "service_flags.h"
#include "table.h"

enum {
    CALL_TIMEOUT_MS = 10000
};

static int forget(const struct invocation *call, struct rpc_client *client, struct berth_error *err)
{
    pb_forget_pool_request *request = PB_NEW(call->arena, forget_pool_request);
    pb_forget_pool_response *response;
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    if (call->operand_count != 1)
        return error_set(err, BERTH_INVALID_ARGUMENT, "name one pool, not %zu",
                         call->operand_count);
    request->pool = call->operands[0];
    TRY(pool_name_check(request->pool, err));
    TRY(rpc_call(client, call->arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS},
                 &response, err));
    if (format != OUTPUT_TABLE)
        return output_message(format, &response->base, err);

    print_line(COLOUR_GREEN, "The pool %s is forgotten.", request->pool);
    for (size_t i = 0; i < response->n_released; i++) {
        const pb_charge *charge = response->released[i];

        print_line(COLOUR_NONE, "It held %s %s in %s, of the queue %s.",
                   amount_format(charge->resource, charge->used).text, charge->resource,
                   charge->flavor, charge->queue);
    }
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, forget, err);
}

const struct command command_pool_forget = {
    .name = "pool forget",
    .operands = "POOL",
    .summary = "drop a pool, and free the shared quota that it holds",
    .description =
        "Drops the pool with its holds, charges and claims; its entries stay in the\n"
        "journal. Use it for a cluster that is gone: what the pool still runs no longer\n"
        "counts, so other pools may be granted the same quota.",
    .example = "berth pool forget old-lab",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_output, NULL},
    .run = run,
};
