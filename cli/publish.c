#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "client/producer.h"
#include "commands.h"
#include "inputs.h"
#include "ledger/blob.h"
#include "output.h"
#include "service_flags.h"
#include "table.h"

static const struct flag flag_pool = {
    .name = "pool",
    .value = "NAME",
    .fallback = "default",
    .help = "the cluster that the snapshot is of",
};

static const struct flag flag_wait = {
    .name = "wait",
    .help = "wait for a server that is still starting, then for the decisions, and print them",
};

static const struct flag flag_shadow = {
    .name = "shadow",
    .help = "nobody will apply the decisions, so hold nothing for them",
};

static const struct flag flag_taken_at = {
    .name = "taken-at",
    .value = "TIME",
    .help = "when the reading of the cluster began, in RFC 3339; without it, when this command did",
};

static const struct flag flag_generation = {
    .name = "generation",
    .value = "N",
    .help = "the snapshot's number, above the pool's last; without it, the next",
};

static const struct flag flag_timeout = {
    .name = "timeout",
    .value = "DURATION",
    .fallback = "60s",
    .help = "how long to wait in all",
};

static int read_request(const struct invocation *call, struct inputs *inputs,
                        pb_publish_snapshot_request *request, struct berth_error *err)
{
    int64_t generation = 0;

    request->pool = pb_string(flag_text(call, &flag_pool));
    request->shadow = flag_is_on(call, &flag_shadow);
    request->taken_at_ms = clock_wall_ms();
    TRY(pool_name_check(request->pool, err));
    TRY(flag_time_ms(call, &flag_taken_at, &request->taken_at_ms, err));
    TRY(flag_integer(call, &flag_generation, 1, INT64_MAX, &generation, err));
    request->generation = (uint64_t)generation;

    TRY(inputs_read_as_given(call, inputs, err));
    request->snapshot = inputs->snapshot;
    if (inputs->policy_given) {
        TRY(inputs_pick_profile(call->arena, inputs, err));
        request->policy = inputs->policy;
    }
    if (flag_text(call, &flag_now) != NULL)
        PB_SET(request, now_ms, inputs->now_ms);
    return BERTH_OK;
}

/* A pool that has never been sent a policy has the empty one, which leaves it to the snapshot. */
static int say_inherited_policy(struct arena *arena, struct inputs *inputs,
                                const pb_publish_snapshot_response *receipt,
                                struct berth_error *err)
{
    const pb_policy *empty = PB_NEW(arena, policy);

    if (text_equal(receipt->policy_digest, digest_of(pb_pack(arena, &empty->base)).text))
        return inputs_pick_profile(arena, inputs, err);
    say("the pool keeps its last policy");
    return BERTH_OK;
}

static int publish(const struct invocation *call, struct rpc_client *client, struct inputs *inputs,
                   struct berth_error *err)
{
    pb_publish_snapshot_request *request = PB_NEW(call->arena, publish_snapshot_request);
    enum output_format format;
    int64_t timeout_ms = 0;

    TRY(output_format_of(call, &format, err));
    TRY(flag_duration_ms(call, &flag_timeout, &timeout_ms, err));
    TRY(read_request(call, inputs, request, err));

    const struct producer producer = {
        .client = client,
        .arena = call->arena,
        .deadline_ms = clock_steady_ms() + timeout_ms,
        .patient = flag_is_on(call, &flag_wait),
    };
    pb_publish_snapshot_response *receipt;
    TRY(producer_publish(&producer, request, &receipt, err));
    if (!inputs->policy_given)
        TRY(say_inherited_policy(call->arena, inputs, receipt, err));

    if (flag_is_on(call, &flag_wait)) {
        pb_decision_set *answer;

        TRY(producer_await_answer(&producer, request->pool, receipt, &answer, err));
        return output_decisions(format, answer, err);
    }
    if (format != OUTPUT_TABLE)
        return output_message(format, &receipt->base, err);
    print_line(COLOUR_NONE, "published generation %" PRIu64 " of pool %s", receipt->generation,
               request->pool);
    return BERTH_OK;
}

static int publish_and_release(const struct invocation *call, struct rpc_client *client,
                               struct berth_error *err)
{
    struct inputs inputs = {0};
    const int status = publish(call, client, &inputs, err);

    inputs_release(&inputs);
    return status;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, publish_and_release, err);
}

const struct command command_publish = {
    .name = "publish",
    .operands = INPUT_OPERANDS,
    .summary = "send a snapshot of a cluster to the service",
    .description =
        "Reads manifests as `berth schedule` does, and sends them as the whole state\n"
        "of a pool. With neither --profile nor --config the pool keeps its last policy.\n"
        "What was granted before and does not show yet waits with the reason Held.",
    .example = "berth publish --pool lab --wait examples/story/queues.yaml \\\n"
               "  examples/story/1-admit.yaml",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_pool, &flag_wait, &flag_shadow,
                                          &flag_taken_at, &flag_generation, &flag_timeout,
                                          INPUT_FLAGS, &flag_output, NULL},
    .run = run,
};
