#include "replay/simulate/journal.h"

#include "model/model.h"

struct reading {
    struct history *history;
    struct recorded_history *out;
};

static int add_entry(const struct reading *reading, struct arena *scratch, const pb_entry *entry,
                     struct berth_error *err)
{
    struct recorded_history *out = reading->out;
    struct engine_input input;

    TRY(history_load_inputs(reading->history, scratch, entry, &input, err));
    if (snapshot_validate(scratch, input.snapshot, err) != BERTH_OK)
        return BERTH_DATA_LOSS; /* a broker stores no such snapshot */
    if (out->policy == NULL)
        out->policy = pb_copy(out->recording->arena, &input.policy->base);
    out->policy_has_changed |= !pb_equal(scratch, &out->policy->base, &input.policy->base);
    recording_add(out->recording, scratch, entry, input.snapshot);
    return BERTH_OK;
}

static int visit(void *context, const pb_entry *entry, struct berth_error *err)
{
    const struct reading *reading = context;
    struct recorded_history *out = reading->out;
    struct arena scratch = {0};

    out->damaged += entry->damage[0] != '\0';
    if (entry->decisions == NULL)
        return BERTH_OK;
    if (out->pool == NULL)
        out->pool = arena_strdup(out->recording->arena, entry->pool);
    if (!text_equal(out->pool, entry->pool))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a simulation is of one pool, and the journal has \"%s\" and \"%s\": name "
                         "one with --pool",
                         out->pool, entry->pool);

    const int status = add_entry(reading, &scratch, entry, err);
    arena_free(&scratch);
    out->damaged += status == BERTH_DATA_LOSS;
    return status == BERTH_DATA_LOSS ? BERTH_OK : status;
}

int recorded_history_read(struct arena *arena, struct history *history,
                          const struct selection *selection, struct recorded_history *out,
                          struct berth_error *err)
{
    *out = (struct recorded_history){recording_create(arena)};
    TRY(history_walk(history, selection, visit, &(struct reading){history, out}, err));
    if (out->recording->snapshot_count == 0)
        return error_set(err, BERTH_NOT_FOUND, "no entry with a readable snapshot is selected");
    return BERTH_OK;
}
