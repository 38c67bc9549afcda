/* The methods that take a snapshot: Schedule and PublishSnapshot. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "bus/sizes.h"
#include "engine/engine.h"
#include "ledger/declaration.h"
#include "ledger/inputs.h"
#include "ledger/pieces.h"
#include "ledger/pools.h"
#include "model/declaration.h"
#include "service/call_metrics.h"
#include "service/methods.h"
#include "service/request_snapshot.h"

/* How often to start over when another call changes the declaration or the policy that this one
 * inherits, or a piece that it counts on is trimmed or lost. */
enum {
    PUBLISH_ATTEMPTS = 3
};

int method_schedule(struct service_call *call, const void *request_message, void *response_message,
                    struct berth_error *err)
{
    const pb_schedule_request *request = request_message;
    pb_schedule_response *response = response_message;
    pb_snapshot *snapshot;
    TRY(request_snapshot(call->arena, request->snapshot, request->manifests, &snapshot, err));

    const struct engine_input input = {
        .snapshot = snapshot,
        .policy = request->policy,
        .now_ms = PB_HAS(request, now_ms) ? request->now_ms : clock_wall_ms(),
    };
    struct engine_output output;

    TRY(engine_decide(call->arena, &input, &output, err));
    response->decisions = output.decisions;
    return BERTH_OK;
}

static int check_publish_request(const pb_publish_snapshot_request *request,
                                 struct berth_error *err)
{
    TRY(pool_name_check(request->pool, err));
    if (request->generation > INT64_MAX)
        return error_set(err, BERTH_INVALID_ARGUMENT, "a generation is below 2^63");
    if (request->taken_at_ms <= 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "taken_at_ms is required: when the producer began to read the cluster");
    return BERTH_OK;
}

enum {
    DAY_S = 24 * 60 * 60
};

static int check_clock(const struct publication *publication, int64_t now_ms,
                       struct berth_error *err)
{
    if (publication->taken_at_ms > now_ms + publication->skew_ms)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the snapshot is taken %" PRId64 " ms in the future, by Redis's clock (%s)"
                         ", and the margin is %" PRId64 " ms",
                         publication->taken_at_ms - now_ms, timestamp_format(now_ms).text,
                         publication->skew_ms);
    /* Taken as a time in 1970, it would be decided, and no hold of its pool would ever expire. */
    if (llabs(publication->taken_at_ms - now_ms / 1000) < DAY_S)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "taken_at_ms is the time in seconds, and must be in milliseconds");
    return BERTH_OK;
}

/* Once the pool has another policy this one may be freed, and a failover can lose it. */
static int inherit_policy(struct service_call *call, const char *pool, const char *digest,
                          pb_policy **out, struct berth_error *err)
{
    const int status = ledger_load_lasting_input(call->ledger, call->arena, digest,
                                                 PB_DESCRIPTOR(policy), out, err);
    if (status != BERTH_NOT_FOUND && status != BERTH_DATA_LOSS)
        return status;

    struct pool_state now;
    TRY(ledger_read_pool(call->ledger, call->arena, pool, POOL_SUMMARY, &now, err));
    if (!text_equal(now.newest.policy_digest, digest))
        return error_set(err, BERTH_ABORTED, "the pool's policy was changed at the same moment");
    return error_set(err, BERTH_DATA_LOSS,
                     "the pool's stored policy is damaged: publish with a policy");
}

/* Enough of a view to find fault with the snapshot as its worker would. It is NULL if the snapshot
 * has no declared queue. */
static int read_view(struct service_call *call, const struct survey *survey,
                     const pb_snapshot *snapshot, const pb_ledger_view **out,
                     struct berth_error *err)
{
    pb_snapshot *declaration;

    *out = NULL;
    TRY(ledger_load_declaration(call->ledger, call->arena, survey, &declaration, err));
    if (declaration == NULL)
        return BERTH_OK;

    const struct names queues = declaration_queue_names(call->arena, declaration);
    if (declaration_first_used(&queues, snapshot) != NULL) {
        pb_ledger_view *view = PB_NEW(call->arena, ledger_view);

        view->shared = PB_NEW(call->arena, shared_view);
        view->shared->declaration = declaration;
        *out = view;
    }
    return BERTH_OK;
}

/* policy is NULL if it is stored already. */
static int stage_inputs(struct service_call *call, ProtobufCBinaryData snapshot,
                        const pb_policy *policy, const struct publication *last,
                        struct publish_order *order, struct berth_error *err)
{
    struct staged_input staged;

    TRY(ledger_stage_input(call->ledger, call->arena, snapshot, last->snapshot_digest, &staged,
                           err));
    order->publication.snapshot_digest = staged.digest;
    order->snapshot_layout = staged.layout;

    staged = (struct staged_input){last->policy_digest, ""};
    if (policy != NULL)
        TRY(ledger_stage_input(call->ledger, call->arena, pb_pack(call->arena, &policy->base), "",
                               &staged, err));
    order->publication.policy_digest = staged.digest;
    order->policy_layout = staged.layout;
    return BERTH_OK;
}

static int try_to_publish(struct service_call *call, const pb_publish_snapshot_request *request,
                          ProtobufCBinaryData snapshot, pb_publish_snapshot_response *response,
                          struct berth_error *err)
{
    struct publish_order order = {
        .pool = request->pool,
        .publication =
            {
                .generation = request->generation,
                .taken_at_ms = request->taken_at_ms,
                .now_ms = PB_HAS(request, now_ms) ? request->now_ms : request->taken_at_ms,
                .shadow = request->shadow,
                .skew_ms = call->service->skew_ms,
            },
        .policy_inherited = request->policy == NULL,
        .idempotency_key = call->idempotency_key,
    };
    struct survey survey;
    struct pool_state state;
    TRY(ledger_survey_pool(call->ledger, call->arena, request->pool, POOL_SUMMARY, &survey, &state,
                           err));
    TRY(check_clock(&order.publication, survey.now_ms, err));

    const bool has_policy = order.policy_inherited && state.newest.generation != 0;
    pb_policy *policy = order.policy_inherited ? PB_NEW(call->arena, policy) : request->policy;
    if (has_policy)
        TRY(inherit_policy(call, request->pool, state.newest.policy_digest, &policy, err));

    struct engine_input input = {
        .snapshot = request->snapshot,
        .policy = policy,
        .now_ms = order.publication.now_ms,
    };
    TRY(read_view(call, &survey, request->snapshot, &input.view, err));
    TRY(engine_validate(call->arena, &input, err));

    TRY(stage_inputs(call, snapshot, has_policy ? NULL : policy, &state.newest, &order, err));
    return ledger_publish(call->ledger, call->arena, &order, response, err);
}

int method_publish_snapshot(struct service_call *call, const void *request_message,
                            void *response_message, struct berth_error *err)
{
    pb_publish_snapshot_request *request =
        arena_copy(call->arena, request_message, sizeof *request);
    pb_publish_snapshot_response *response = response_message;
    TRY(access_check_pool(call->access, call->token, request->pool, err));
    TRY(check_publish_request(request, err));
    TRY(request_snapshot(call->arena, request->snapshot, request->manifests, &request->snapshot,
                         err));

    const ProtobufCBinaryData snapshot = pb_pack(call->arena, &request->snapshot->base);
    int status = BERTH_ABORTED;
    for (int attempt = 0; attempt < PUBLISH_ATTEMPTS && status == BERTH_ABORTED; attempt++)
        status = try_to_publish(call, request, snapshot, response, err);
    TRY(status);
    metrics_observe(call->service->metrics, &metric_snapshot_size, NO_LABELS, (double)snapshot.len);

    pb_snapshot_notice *notice = PB_NEW(call->arena, snapshot_notice);
    notice->pool = request->pool;
    notice->generation = response->generation;
    notice->snapshot_digest = response->snapshot_digest;
    if (snapshot.len <= NOTICE_PAYLOAD_LIMIT)
        notice->snapshot = snapshot;
    feed_send(call->service->snapshots, request->pool, &notice->base);
    return BERTH_OK;
}
