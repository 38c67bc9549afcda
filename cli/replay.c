#include <inttypes.h>
#include <stdlib.h>

#include "commands.h"
#include "entries.h"
#include "replay/verify.h"
#include "service_flags.h"
#include "table.h"

static const struct flag flag_direct = {
    .name = "redis",
    .value = "URL",
    .help = "read from Redis itself, instead of from a broker",
};

static const struct flag flag_verify = {
    .name = "verify",
    .help = "decide every entry again, and report those that are not the same",
};

static int print_entry(void *format, const pb_entry *entry, struct berth_error *err)
{
    return output_entry(*(enum output_format *)format, entry, err);
}

static int print_finding(void *context, const pb_entry *entry, enum finding finding,
                         const char *detail, struct berth_error *err)
{
    const enum output_format format = *(enum output_format *)context;
    const bool damaged = finding == FINDING_DAMAGED;

    if (finding == FINDING_SAME)
        return BERTH_OK;
    if (format != OUTPUT_TABLE) {
        pb_finding record = BERTH__V1__FINDING__INIT;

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

static int verify(const struct history *history, const char *pool, enum output_format format,
                  struct berth_error *err)
{
    struct verification verification = {.report = print_finding, .context = &format};
    TRY(history_verify(history, pool, &verification, err));

    const size_t *totals = verification.totals;
    if (totals[FINDING_DAMAGED] + totals[FINDING_OTHER_ENGINE] > 0)
        return error_set(err, BERTH_DATA_LOSS,
                         "the journal does not verify: %zu damaged, %zu decided otherwise by "
                         "another engine version, %zu the same",
                         totals[FINDING_DAMAGED], totals[FINDING_OTHER_ENGINE],
                         totals[FINDING_SAME]);
    if (totals[FINDING_SAME] == 0 && pool[0] != '\0')
        return error_set(err, BERTH_NOT_FOUND, "the journal has no entry of the pool \"%s\"", pool);
    if (format == OUTPUT_TABLE)
        print_line(COLOUR_GREEN, "%zu %s verified: replay gives the same bytes.",
                   totals[FINDING_SAME], totals[FINDING_SAME] == 1 ? "entry" : "entries");
    return BERTH_OK;
}

static int replay(const struct invocation *call, const struct history *history,
                  struct berth_error *err)
{
    enum output_format format;
    const char *pool;

    TRY(output_format_of(call, &format, err));
    TRY(flag_pool_or_all(call, &pool, err));
    if (flag_is_on(call, &flag_verify))
        return verify(history, pool, format, err);
    return history_walk(history, pool, print_entry, &format, err);
}

static int replay_from_broker(const struct invocation *call, struct rpc_client *client,
                              struct berth_error *err)
{
    return replay(call, &(struct history){.broker = client}, err);
}

/* BERTH_REDIS is often set for the sake of brokers and workers, so it gives way to a server that
 * is named. A flag's value is its default, or its variable's, by identity. */
static bool reads_from_broker(const struct invocation *call)
{
    const char *redis = flag_text(call, &flag_direct);
    const bool server_is_named = flag_text(call, &flag_server) != flag_server.fallback;

    return redis == NULL || (server_is_named && redis == getenv("BERTH_REDIS"));
}

static int run(const struct invocation *call, struct berth_error *err)
{
    if (reads_from_broker(call))
        return with_client(call, replay_from_broker, err);

    struct redis_url url;
    TRY(redis_url_parse(call->arena, flag_text(call, &flag_direct), &url, err));

    struct ledger ledger = {.url = &url};
    const int status = replay(call, &(struct history){.ledger = &ledger}, err);
    ledger_close(&ledger);
    return status;
}

const struct command command_replay = {
    .name = "replay",
    .summary = "print the journal, or check that it replays to the same bytes",
    .description = "Prints every entry of the journal. With --verify it instead decides each one\n"
                   "again, on the snapshot, policy and holds that it records, and exits with 1 if\n"
                   "an entry or an input is missing or altered, or if an entry of another engine\n"
                   "version comes out differently. It never writes to the ledger.",
    .example = "berth replay --pool lab\n"
               "berth replay --verify --redis redis://127.0.0.1:6379",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_direct, &flag_pool_filter,
                                          &flag_verify, &flag_output, NULL},
    .run = run,
};
