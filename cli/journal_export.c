#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "commands.h"
#include "history_flags.h"
#include "replay/transfer.h"

static int write_to(struct history *history, FILE *stream, const char *name,
                    struct berth_error *err)
{
    struct export_file file = {stream, name};
    struct transfer_totals totals;

    TRY(history_export(history, &file, &totals, err));
    if (fflush(stream) != 0)
        return error_set(err, BERTH_UNAVAILABLE, "%s: %s", name, strerror(errno));
    say("exported %" PRIu64 " %s, in %" PRIu64 " bytes", totals.entries,
        totals.entries == 1 ? "entry" : "entries", file.offset);
    if (totals.damaged > 0)
        say("warning: the ledger has lost %" PRIu64
            " of its entries and inputs; `berth replay --verify` says which",
            totals.damaged);
    return BERTH_OK;
}

static int fail_on(const char *path, struct berth_error *err)
{
    return error_set(err, BERTH_UNAVAILABLE, "%s: %s", path, strerror(errno));
}

/* A device or a named pipe, which must not be replaced. */
static int write_in_place(struct history *history, const char *path, struct berth_error *err)
{
    FILE *stream = fopen(path, "wbe");
    if (stream == NULL)
        return fail_on(path, err);

    const int status = write_to(history, stream, path, err);
    fclose(stream);
    return status;
}

/* An earlier export of that name stays until the new one is whole, and on the disk. */
static int write_and_replace(struct history *history, struct arena *arena, const char *path,
                             struct berth_error *err)
{
    char *partial = arena_printf(arena, "%s.partial-XXXXXX", path);
    const int descriptor = mkstemp(partial);
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (stream == NULL)
        return fail_on(path, err);

    int status = write_to(history, stream, path, err);
    if (status == BERTH_OK && (fsync(descriptor) != 0 || rename(partial, path) != 0))
        status = fail_on(path, err);
    if (status != BERTH_OK)
        unlink(partial);
    fclose(stream);
    return status;
}

static int export(const struct invocation *call, struct history *history, void *context,
                  struct berth_error *err)
{
    const char *path = context;
    struct stat facts;

    if (text_equal(path, "-"))
        return write_to(history, stdout, "standard output", err);
    if (lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return write_in_place(history, path, err);
    return write_and_replace(history, call->arena, path, err);
}

static int run(const struct invocation *call, struct berth_error *err)
{
    char *path = call->operand_count > 0 ? call->operands[0] : "-";

    if (call->operand_count > 1 || (text_equal(path, "-") && isatty(STDOUT_FILENO)))
        return error_set(err, BERTH_INVALID_ARGUMENT, "name one file to write");
    return with_history(call, NULL, export, path, err);
}

const struct command command_journal_export = {
    .name = "journal export",
    .operands = "[FILE|-]",
    .summary = "write the history, with its inputs, to one file",
    .description = "Writes every entry that is kept, with its snapshot and policy, to a file that\n"
                   "`berth replay` reads with no server. The service may go on meanwhile. With no\n"
                   "file it writes to standard output.",
    .example = "berth journal export week.berth",
    .flags = (const struct flag *const[]){HISTORY_SOURCE_FLAGS, NULL},
    .run = run,
};
