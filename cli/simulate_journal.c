#include "simulate_journal.h"

#include <inttypes.h>

#include "base/timestamp.h"
#include "replay/simulate/journal.h"
#include "replay/simulate/recorded_trace.h"

const struct flag flag_from_journal = {
    .name = "from-journal",
    .help = "play the jobs of a pool's history, from a server, from Redis, or from the export "
            "that is the operand",
};

int journal_flags_refuse(const struct invocation *call, struct berth_error *err)
{
    static const struct flag *const flags[] = {&flag_with, ENTRY_FILTER_FLAGS, &flag_server,
                                               &flag_direct};

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flag_is_typed(call, flags[i]))
            return error_set(err, BERTH_INVALID_ARGUMENT, "--%s needs --from-journal",
                             flags[i]->name);
    }
    return BERTH_OK;
}

struct reading {
    struct selection selection;
    struct recorded_history history;
};

static int read_history(const struct invocation *call, struct history *history, void *context,
                        struct berth_error *err)
{
    struct reading *reading = context;

    return recorded_history_read(call->arena, history, &reading->selection, &reading->history, err);
}

static void tell_of(const struct recorded_history *history, const struct job_counts *counts)
{
    const struct recording *recording = history->recording;
    const size_t *endings = counts->by_ending;

    say("pool %s from %s to %s: %zu job%s in %" PRIu64 " snapshot%s, of which %zu ran at the "
        "start and %zu started more than once",
        history->pool, timestamp_format(recording->start_ms).text,
        timestamp_format(recording->now_ms).text, recording->jobs.count,
        plural(recording->jobs.count), recording->snapshot_count, plural(recording->snapshot_count),
        counts->ran_at_start, counts->restarted);
    if (endings[ENDING_NOT_FINISHED] + endings[ENDING_NOT_STARTED] > 0)
        say("run times are assumed for %zu that did not finish and %zu that did not start",
            endings[ENDING_NOT_FINISHED], endings[ENDING_NOT_STARTED]);
    if (endings[ENDING_WITHDRAWN] > 0)
        say("%zu that went away without starting %s left out", endings[ENDING_WITHDRAWN],
            endings[ENDING_WITHDRAWN] == 1 ? "is" : "are");
    if (history->damaged > 0)
        say("warning: %zu damaged %s left out", history->damaged,
            history->damaged == 1 ? "entry is" : "entries are");
    if (history->policy_has_changed)
        say("the pool's policy changes: the recorded one is that of the first entry");
}

int journal_read_into(const struct invocation *call, struct trace *trace,
                      struct timetable *timetable, struct inputs *inputs, struct berth_error *err)
{
    const char *path = call->operand_count > 0 ? call->operands[0] : NULL;
    struct reading reading = {0};
    struct job_counts counts = {0};
    struct given_overlay with;

    if (call->operand_count > 1)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "name one export at most; manifests go with --with");
    TRY(flags_select_entries(call, &reading.selection, err));

    const int status = overlay_flag_read(call, path, &with, err);
    inputs->reader = with.reader;
    TRY(status);
    TRY(with_history(call, path, read_history, &reading, err));
    TRY(trace_add_recording(trace, reading.history.recording, with.overlay, timetable, &counts,
                            err));
    if (with.overlay != NULL) {
        timetable_add_annotations(timetable, with.reader, with.overlay->snapshot);
        say("the manifests replace %zu object%s, and add %zu", counts.overlay.replaced,
            plural(counts.overlay.replaced), counts.overlay.added);
    }
    inputs->policy = reading.history.policy;
    tell_of(&reading.history, &counts);
    return BERTH_OK;
}
