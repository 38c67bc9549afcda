#include "replay/rerun.h"

#include "model/declaration.h"
#include "process/monitor.h"

/* Below this, a thread costs about as much as the decision. */
#define SMALLEST_FOR_THREAD ((size_t)16 << 10)

static int unpack_input(struct rerun *rerun, size_t at, const ProtobufCMessageDescriptor *type,
                        void *out, struct berth_error *err)
{
    const ProtobufCBinaryData bytes = rerun->inputs[at];
    const int status = pb_unpack(&rerun->arena, type, bytes.data, bytes.len, out, err);

    return status == BERTH_INVALID_ARGUMENT ? BERTH_DATA_LOSS : status;
}

/* A declaration decides nothing, and each view has its own copy of it: it need only be valid. */
static int run_engine(struct rerun *rerun, struct berth_error *err)
{
    const pb_entry *entry = rerun->entry;
    struct engine_input input = {.view = entry->view, .now_ms = entry->now_ms};
    struct engine_output output;
    struct model *model;

    TRY(unpack_input(rerun, 0, PB_DESCRIPTOR(snapshot), &input.snapshot, err));
    if (entry->decisions == NULL)
        return declaration_model(&rerun->arena, input.snapshot, &model, err);
    TRY(unpack_input(rerun, 1, PB_DESCRIPTOR(policy), &input.policy, err));
    TRY(engine_decide(&rerun->arena, &input, &output, err));
    rerun->answer = output.decisions;
    return BERTH_OK;
}

static void *run(void *context)
{
    struct rerun *rerun = context;

    rerun->status = run_engine(rerun, &rerun->cause);
    if (rerun->status == BERTH_INVALID_ARGUMENT || rerun->status == BERTH_FAILED_PRECONDITION) {
        error_prefix(&rerun->cause, "its inputs are refused");
        rerun->status = BERTH_ABORTED;
    }
    return NULL;
}

static int fetch_inputs(struct rerun *rerun, struct history *history,
                        const struct entry_inputs *named, struct berth_error *err)
{
    for (size_t i = 0; i < named->count; i++) {
        const int status = history_get_input(history, &rerun->arena, rerun->entry,
                                             named->digests[i], &rerun->inputs[i], err);

        if (status == BERTH_DATA_LOSS)
            error_prefix(err, "its %s", i == 0 ? "snapshot" : "policy");
        TRY(status);
    }
    return BERTH_OK;
}

int rerun_begin(struct rerun *rerun, struct history *history, const pb_entry *entry,
                bool uses_inputs, struct berth_error *err)
{
    const struct entry_inputs named = entry_inputs_of(entry);

    rerun->entry = pb_copy(&rerun->arena, &entry->base);
    if (!uses_inputs || named.count == 0)
        return BERTH_OK;

    int status = fetch_inputs(rerun, history, &named, err);
    if (status == BERTH_DATA_LOSS) {
        rerun->status = status;
        rerun->cause = *err;
        return BERTH_OK;
    }
    if (status == BERTH_OK && rerun->inputs[0].len < SMALLEST_FOR_THREAD) {
        run(rerun);
    } else if (status == BERTH_OK) {
        status = thread_start(&rerun->thread, run, rerun, err);
        rerun->has_thread = status == BERTH_OK;
    }
    if (status != BERTH_OK)
        rerun_free(rerun);
    return status;
}

void rerun_await_end(struct rerun *rerun)
{
    if (rerun->has_thread)
        pthread_join(rerun->thread, NULL);
    rerun->has_thread = false;
}

void rerun_free(struct rerun *rerun)
{
    rerun_await_end(rerun);
    arena_free(&rerun->arena);
    *rerun = (struct rerun){0};
}
