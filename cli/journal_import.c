#include <inttypes.h>

#include "commands.h"
#include "history_flags.h"
#include "replay/transfer.h"

static int import_into(const struct invocation *call, struct history *target, void *file,
                       struct berth_error *err)
{
    struct transfer_totals totals;

    (void)call;
    TRY(history_import(file, target, &totals, err));
    say("imported %" PRIu64 " %s", totals.entries, totals.entries == 1 ? "entry" : "entries");
    if (totals.damaged > 0)
        say("warning: the export lacks %" PRIu64
            " of its entries and inputs; `berth replay --verify` says which",
            totals.damaged);
    return BERTH_OK;
}

static int import_from(const struct invocation *call, struct history *source, void *context,
                       struct berth_error *err)
{
    (void)context;
    return with_history(call, NULL, import_into, source->file, err);
}

static int run(const struct invocation *call, struct berth_error *err)
{
    if (call->operand_count != 1)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "name one file from `berth journal export`, or - for standard input");
    return with_history(call, call->operands[0], import_from, NULL, err);
}

const struct command command_journal_import = {
    .name = "journal import",
    .operands = "FILE|-",
    .summary = "put an export's history into an empty ledger",
    .description = "Checks the whole file, and then imports all of it or nothing. It brings back\n"
                   "history, and not pools, holds or shared quota. Brokers trim what they find\n"
                   "too old, so give them a --keep-for that reaches back far enough.",
    .example = "berth journal import week.berth\n"
               "berth journal import --redis 'redis://127.0.0.1:6379?prefix=audit' week.berth",
    .flags = (const struct flag *const[]){HISTORY_SOURCE_FLAGS, NULL},
    .run = run,
};
