#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "commands.h"
#include "output.h"
#include "service_flags.h"
#include "table.h"

enum {
    CALL_TIMEOUT_MS = 10000,
    HOUR_MS = 3600 * 1000,
};

static void add_members(struct table *table, pb_member *const *members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const pb_member *member = members[i];

        table_cell(table, COLOUR_NONE, "%s", member->id);
        table_cell(table, COLOUR_NONE, "%s", member->host);
        table_cell(table, COLOUR_NONE, "%" PRIu32, member->pid);
        table_cell(table, COLOUR_NONE, "%s", member->version);
        table_cell(table, COLOUR_NONE, "%s", timestamp_format(member->started_ms).text);
        if (member->rpc_url[0] != '\0' && member->http_url[0] != '\0')
            table_cell(table, COLOUR_NONE, "%s, %s", member->rpc_url, member->http_url);
        else if (member->rpc_url[0] != '\0' || member->http_url[0] != '\0')
            table_cell(table, COLOUR_NONE, "%s%s", member->rpc_url, member->http_url);
        else
            table_cell(table, COLOUR_NONE, "-");
    }
}

static void add_pool(struct table *table, const pb_pool_status *pool)
{
    table_cell(table, COLOUR_NONE, "%s%s", pool->name, pool->shadow ? " (shadow)" : "");
    if (pool->owner[0] != '\0')
        table_cell(table, COLOUR_NONE, "%s", pool->owner);
    else
        table_cell(table, COLOUR_RED, "none");
    table_cell(table, COLOUR_NONE, "%" PRIu64, pool->lease_epoch);
    table_cell(table, COLOUR_NONE, "%" PRIu64, pool->generation);
    table_cell(table, COLOUR_NONE, "%" PRIu64, pool->decided_generation);
    table_cell(table, COLOUR_NONE, "%" PRIu32, pool->holds);
    if (pool->problem[0] != '\0')
        table_cell(table, COLOUR_RED, "%s", pool->problem);
    else if (pool->lag_ms > 0)
        table_cell(table, COLOUR_YELLOW, "%.1f s behind", (double)pool->lag_ms / 1000);
    else
        table_cell(table, COLOUR_GREEN, "up to date");
}

static void print_awaited(struct arena *arena, const pb_get_status_response *status)
{
    struct text pools = {.arena = arena};

    for (size_t i = 0; i < status->n_awaited_pools; i++)
        text_printf(&pools, "%s%s", i > 0 ? ", " : "", status->awaited_pools[i]);
    print_line(
        COLOUR_RED,
        "Shared quota is closed, as Redis may have lost grants. It opens once each of these");
    print_line(COLOUR_RED, "pools is forgotten, or sends a snapshot taken after %s: %s",
               timestamp_format(status->awaited_after_ms).text, text_string(&pools));
}

static const char *size_words(struct arena *arena, uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes / 1024;
    size_t unit = 0;

    for (; amount >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    return arena_printf(arena, "%.3g %s", amount, units[unit]);
}

static const char *age_words(struct arena *arena, int64_t ms)
{
    const double hours = (double)ms / HOUR_MS;

    if (hours >= 48)
        return arena_printf(arena, "%.4g days", hours / 24);
    return hours >= 2 ? arena_printf(arena, "%.3g hours", hours)
                      : arena_printf(arena, "%.4g s", (double)ms / 1000);
}

static void print_history(struct arena *arena, const pb_history_status *history, uint64_t end)
{
    const uint64_t kept = end - history->trimmed_through;
    struct text line = {.arena = arena};

    text_printf(&line, "Ready. The journal has %" PRIu64 " %s", kept,
                kept == 1 ? "entry" : "entries");
    if (history->trimmed_through > 0)
        text_printf(&line, " after %" PRIu64 " that were trimmed", history->trimmed_through);
    if (kept > 0)
        text_printf(&line, ", back to %s", timestamp_format(history->oldest_ms).text);
    print_line(COLOUR_DIM, "%s.", text_string(&line));

    line = (struct text){.arena = arena};
    text_printf(&line, "History takes %s", size_words(arena, history->bytes));
    if (history->keep_bytes > 0)
        text_printf(&line, " of at most %s", size_words(arena, history->keep_bytes));
    if (history->keep_ms > 0)
        text_printf(&line, ", and is kept for %s", age_words(arena, history->keep_ms));
    print_line(COLOUR_DIM, "%s.", text_string(&line));
}

static void print_status(struct arena *arena, const pb_get_status_response *status)
{
    static const char *const member_headings[] = {"MEMBER",  "HOST",    "PID", "VERSION",
                                                  "STARTED", "ADDRESS", NULL};
    static const char *const pool_headings[] = {"POOL",    "OWNER", "EPOCH", "GENERATION",
                                                "DECIDED", "HOLDS", "STATE", NULL};
    struct table *members = table_create(arena, member_headings);
    struct table *pools = table_create(arena, pool_headings);

    add_members(members, status->brokers, status->n_brokers);
    add_members(members, status->workers, status->n_workers);
    table_print(members);
    print_line(COLOUR_NONE, "%s", "");

    for (size_t i = 0; i < status->n_pools; i++)
        add_pool(pools, status->pools[i]);
    if (status->n_pools > 0)
        table_print(pools);
    else
        print_line(COLOUR_DIM, "No pool yet: `berth publish` makes one.");
    if (status->n_awaited_pools > 0)
        print_awaited(arena, status);
    if (status->n_workers == 0)
        print_line(COLOUR_RED, "No worker is running, so nothing is decided.");
    print_history(arena, status->history, status->end->sequence);
}

static int show(const struct invocation *call, struct rpc_client *client, struct berth_error *err)
{
    const pb_get_status_request *request = PB_NEW(call->arena, get_status_request);
    pb_get_status_response *status;
    enum output_format format;

    TRY(output_format_of(call, &format, err));
    TRY(rpc_call(client, call->arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS},
                 &status, err));
    if (format != OUTPUT_TABLE)
        TRY(output_message(format, &status->base, err));
    else if (status->ready)
        print_status(call->arena, status);
    if (!status->ready)
        return error_set(err, BERTH_UNAVAILABLE, "not ready: %s", status->problem);
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, show, err);
}

const struct command command_status = {
    .name = "status",
    .summary = "show brokers, workers, pools and their lag",
    .description = "Lists the brokers and workers that are alive, and for each pool its worker,\n"
                   "its newest snapshot and how far deciding is behind. It exits with 1 if the\n"
                   "broker cannot be reached, or cannot use Redis.",
    .example = "berth status --server tcp://127.0.0.1:7400",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_output, NULL},
    .run = run,
};
