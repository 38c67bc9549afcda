/* `quota alloc` and `quota release`. Each call has a key of its own, so that one which goes on to
 * another broker counts once. */
#include "base/text.h"
#include "commands.h"
#include "forest/state.h"
#include "forest_changes.h"
#include "inputs.h"
#include "ledger/blob.h"
#include "service_flags.h"

enum {
    CALL_TIMEOUT_MS = 30000
};

static const struct flag flag_preemptable = {
    .name = "preemptable",
    .help = "let later requests take the quota away; MCAD's global switch for preemption",
};

static int call_once(struct rpc_client *client, struct arena *arena,
                     const ProtobufCMessage *request, void *response, struct berth_error *err)
{
    const struct token key = token_random();
    const struct rpc_options options = {CALL_TIMEOUT_MS, .idempotency_key = key.text};

    return rpc_call(client, arena, request, options, response, err);
}

/* Those that run already come first. Names settle ties, as they do within a snapshot's table. */
static int compare_turns(const void *left, const void *right, void *unused)
{
    const pb_workload *a = *(pb_workload *const *)left;
    const pb_workload *b = *(pb_workload *const *)right;

    (void)unused;
    if (a->group->wrapper->dispatched != b->group->wrapper->dispatched)
        return COMPARE(b->group->wrapper->dispatched, a->group->wrapper->dispatched);
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    if (a->created_ms != b->created_ms) /* one with no time is created now */
        return COMPARE((uint64_t)a->created_ms - 1, (uint64_t)b->created_ms - 1);
    return a->namespace_ != b->namespace_ ? COMPARE(a->namespace_, b->namespace_)
                                          : strcmp(a->name, b->name);
}

static int allocate_all(const struct invocation *call, struct rpc_client *client,
                        struct inputs *inputs, struct berth_error *err)
{
    VECTOR(pb_workload *) wrappers = {0};
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    TRY(inputs_read_manifests(call, inputs, err));

    const pb_snapshot *snapshot = inputs->snapshot;
    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        if (forest_wrapper_of(snapshot->workloads[i]) != NULL)
            VECTOR_PUSH(call->arena, &wrappers, snapshot->workloads[i]);
    }
    for (size_t i = 0; i < snapshot->n_warnings; i++)
        say("warning: %s", snapshot->warnings[i]->message);
    if (wrappers.count == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the input has no pending or running AppWrapper of "
                         "workload.codeflare.dev/v1beta1");

    VECTOR_SORT(&wrappers, compare_turns, NULL);
    VECTOR_EACH (workload, &wrappers) {
        pb_allocate_request *request = forest_request_for(call->arena, snapshot, *workload);
        pb_forest_change *change = forest_change_to_allocate(call->arena, request);

        request->preemptable = flag_is_on(call, &flag_preemptable);
        TRY(call_once(client, call->arena, &request->base, &change->allocate_response, err));
        TRY(output_forest_change(format, change, err));
    }
    return BERTH_OK;
}

static int allocate(const struct invocation *call, struct rpc_client *client,
                    struct berth_error *err)
{
    struct inputs inputs = {0};
    const int status = allocate_all(call, client, &inputs, err);

    inputs_release(&inputs);
    return status;
}

static int run_alloc(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, allocate, err);
}

const struct command command_quota_alloc = {
    .name = "quota alloc",
    .operands = INPUT_OPERANDS,
    .summary = "take quota of MCAD's shared forest for AppWrappers",
    .description =
        "Asks for the quota of each AppWrapper, highest priority first, and prints where\n"
        "it is seated and whom it preempts, or why it is refused. One with status.canrun\n"
        "runs already, and is seated with no check. `quota apply` declares the trees.",
    .example = "berth quota alloc --preemptable examples/mcad/sweep.yaml",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_preemptable, &flag_output, NULL},
    .run = run_alloc,
};

static const char *id_of(struct arena *arena, const char *operand)
{
    const char *slash = strchr(operand, '/');

    if (slash == NULL || text_starts_with(operand, FOREST_ID_START))
        return operand;
    return forest_consumer_id(arena, arena_strndup(arena, operand, (size_t)(slash - operand)),
                              slash + 1);
}

static int release(const struct invocation *call, struct rpc_client *client,
                   struct berth_error *err)
{
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    if (call->operand_count == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "name an AppWrapper, as NAMESPACE/NAME");
    for (size_t i = 0; i < call->operand_count; i++) {
        pb_forest_change *change =
            forest_change_to_release(call->arena, id_of(call->arena, call->operands[i]));

        TRY(call_once(client, call->arena, &change->release->base, &change->release_response, err));
        TRY(output_forest_change(format, change, err));
    }
    return BERTH_OK;
}

static int run_release(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, release, err);
}

const struct command command_quota_release = {
    .name = "quota release",
    .operands = "NAMESPACE/NAME|ID ...",
    .summary = "give back an AppWrapper's quota of MCAD's shared forest",
    .description = "Frees what each holds, in every tree, and says whether it held anything.\n"
                   "Release a victim too, before it asks again.",
    .example = "berth quota release ml/sweep",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_output, NULL},
    .run = run_release,
};
