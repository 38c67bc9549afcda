#include <inttypes.h>

#include "base/text.h"
#include "commands.h"
#include "entries.h"
#include "history_flags.h"
#include "replay/verify.h"
#include "table.h"
#include "what_if.h"

static const struct flag flag_verify = {
    .name = "verify",
    .help = "decide every entry again, and report those that are not the same",
};

static const struct flag flag_format = {
    .name = "output",
    .letter = 'o',
    .value = "FORMAT",
    .fallback = "table",
    .choices = "table csv json yaml proto",
    .help = "table, csv, json, yaml or proto",
};

struct replay {
    struct selection selection;
    bool is_csv;
    enum output_format format; /* unless it is CSV */
    size_t printed;
};

static int print_entry(void *context, const pb_entry *whole, struct berth_error *err)
{
    struct replay *replay = context;
    struct arena arena = {0};
    const pb_entry *entry = selection_narrow(&arena, &replay->selection, whole);
    int status = BERTH_OK;

    if (entry != NULL) {
        replay->printed++;
        if (replay->is_csv)
            output_entry_csv(entry);
        status = replay->is_csv ? output_flush(err) : output_entry(replay->format, entry, err);
    }
    arena_free(&arena);
    return status;
}

static int print(const struct invocation *call, struct history *history, void *context,
                 struct berth_error *err)
{
    struct replay *replay = context;

    (void)call;
    if (replay->is_csv)
        output_entry_csv_heading();
    TRY(history_walk(history, &replay->selection, print_entry, replay, err));
    tell_of_reach(history, &replay->selection);
    if (replay->printed == 0)
        say(history->end == 0 ? "the journal is empty" : "no entry is selected");
    return BERTH_OK;
}

static int print_finding(void *context, const pb_entry *entry, enum replay_finding finding,
                         const char *detail, struct berth_error *err)
{
    const enum output_format format = *(enum output_format *)context;
    const bool damaged = finding == FINDING_DAMAGED;

    if (finding == FINDING_SAME)
        return BERTH_OK;
    if (format != OUTPUT_TABLE) {
        pb_replay_finding record = BERTH__V1__REPLAY_FINDING__INIT;

        record.sequence = entry->sequence;
        record.pool = entry->pool;
        record.kind =
            damaged ? PB_ENUM(FINDING_KIND, DAMAGED) : PB_ENUM(FINDING_KIND, OTHER_ENGINE);
        record.detail = pb_string(detail);
        return output_record(format, &record.base, err);
    }
    print_line(damaged ? COLOUR_RED : COLOUR_YELLOW, "entry %" PRIu64 " %s: %s", entry->sequence,
               damaged ? "is damaged" : "differs", detail);
    return output_flush(err);
}

static bool selects_all(const struct selection *selection)
{
    return selection->pool[0] == '\0' && selection->first + selection->last == 0 &&
           selection->since_ms + selection->until_ms == 0 && !selection_picks_decisions(selection);
}

static int verify(const struct invocation *call, struct history *history, void *context,
                  struct berth_error *err)
{
    struct replay *replay = context;
    const struct selection *selection = &replay->selection;
    struct verification verification = {.report = print_finding, .context = &replay->format};

    (void)call;
    TRY(history_verify(history, selection, &verification, err));
    tell_of_reach(history, selection);

    const size_t *totals = verification.totals;
    if (totals[FINDING_DAMAGED] + totals[FINDING_OTHER_ENGINE] > 0)
        return error_set(err, BERTH_DATA_LOSS,
                         "the journal does not verify: %zu damaged, %zu decided otherwise by "
                         "another engine version, %zu the same",
                         totals[FINDING_DAMAGED], totals[FINDING_OTHER_ENGINE],
                         totals[FINDING_SAME]);
    if (totals[FINDING_SAME] == 0 && selection->pool[0] != '\0')
        return error_set(err, BERTH_NOT_FOUND, "no entry of the pool \"%s\" is selected",
                         selection->pool);
    if (totals[FINDING_SAME] == 0 && !selects_all(selection))
        return error_set(err, BERTH_NOT_FOUND, "no entry is selected");
    if (replay->format == OUTPUT_TABLE)
        print_line(COLOUR_GREEN, "%zu %s verified: replay gives the same bytes.",
                   totals[FINDING_SAME], totals[FINDING_SAME] == 1 ? "entry" : "entries");
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    const char *format = flag_text(call, &flag_format);
    const char *path = call->operand_count > 0 ? call->operands[0] : NULL;
    struct replay replay = {.is_csv = text_equal(format, "csv")};

    if (call->operand_count > 1)
        return error_set(err, BERTH_INVALID_ARGUMENT, "name one export at most");
    if (!replay.is_csv && !output_format_named(format, &replay.format))
        return error_set(err, BERTH_INVALID_ARGUMENT, "--output: \"%s\" is not %s", format,
                         flag_format.help);
    TRY(flags_select_entries(call, &replay.selection, err));
    TRY(flags_select_decisions(call, &replay.selection, err));

    if (what_if_is_asked(call) && flag_is_on(call, &flag_verify))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--verify goes with none of --profile, --config and --with");
    if (what_if_is_asked(call))
        return what_if_print(call, path, &replay.selection,
                             (struct comparison_output){replay.is_csv, replay.format}, err);
    if (!flag_is_on(call, &flag_verify))
        return with_history(call, path, print, &replay, err);
    if (replay.is_csv)
        return error_set(err, BERTH_INVALID_ARGUMENT, "--verify has no output as csv");
    return with_history(call, path, verify, &replay, err);
}

const struct command command_replay = {
    .name = "replay",
    .operands = "[FILE|-]",
    .summary = "print the journal, verify it, or decide it again with a change",
    .description =
        "Prints the journal of a server, of Redis, or of a file from `berth journal\n"
        "export`. With --verify it instead decides each entry again, on the snapshot,\n"
        "policy and holds that it records, and exits with 1 if an entry or an input is\n"
        "missing or altered, or if an entry of another engine version comes out\n"
        "differently. With --profile, --config or --with it decides each entry with that\n"
        "change, prints what differs, and exits with 1 if anything does. It never writes\n"
        "to the ledger.",
    .example = "berth replay --pool lab --since 12h --verdict evict\n"
               "berth replay --verify --redis redis://127.0.0.1:6379\n"
               "berth replay --since 7d --with more-quota.yaml\n"
               "berth replay --queue research -o csv week.berth",
    .flags = (const struct flag *const[]){HISTORY_SOURCE_FLAGS, ENTRY_FILTER_FLAGS,
                                          DECISION_FILTER_FLAGS, &flag_verify, WHAT_IF_FLAGS,
                                          &flag_format, NULL},
    .run = run,
};
