#include <inttypes.h>
#include <stdio.h>

#include "commands.h"
#include "entries.h"
#include "ledger/blob.h"
#include "service_flags.h"

enum {
    POLL_MS = 5000,
    CALL_TIMEOUT_MS = 15000,
    FROM_NOW = -1
};

static const struct flag flag_after = {
    .name = "after",
    .value = "SEQUENCE",
    .help = "start after this entry, 0 for all of history; without it, with the next new one",
};

static const struct flag flag_count = {
    .name = "count",
    .value = "N",
    .help = "stop after this many entries",
};

struct watch {
    struct rpc_client *client;
    enum output_format format;
    const char *pool;
    uint64_t cursor;
    struct token incarnation; /* the cursor's; empty until a broker has told */
    int64_t entries_left;
    bool has_been_served; /* from then on, an outage is waited out */
    bool away;
};

static void move_to(struct watch *watch, const pb_cursor *cursor)
{
    watch->cursor = cursor->sequence;
    snprintf(watch->incarnation.text, sizeof watch->incarnation.text, "%s", cursor->incarnation);
}

static void tell_of_change(const struct watch *watch, const pb_incarnation_change *change)
{
    if (watch->cursor > change->kept_through)
        say("Redis has lost entries %" PRIu64 " to %" PRIu64 "; those numbers will be used again",
            change->kept_through + 1, watch->cursor);
    else
        say("Redis has restarted or failed over; no entry that was printed is lost");
}

static int start_at_end(struct watch *watch, struct arena *arena, struct berth_error *err)
{
    const pb_get_status_request *request = PB_NEW(arena, get_status_request);
    pb_get_status_response *status;

    TRY(rpc_call(watch->client, arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS},
                 &status, err));
    if (!status->ready)
        return error_set(err, BERTH_UNAVAILABLE, "%s", status->problem);
    move_to(watch, status->end);
    say("watching for entries after %" PRIu64, watch->cursor);
    return BERTH_OK;
}

static int print_next_page(struct watch *watch, struct arena *arena, struct berth_error *err)
{
    const struct rpc_options options = {CALL_TIMEOUT_MS, .patient = watch->away};
    pb_read_decisions_request *request = PB_NEW(arena, read_decisions_request);
    pb_read_decisions_response *page;

    if (watch->cursor != 0 || watch->has_been_served) /* else from the oldest that is kept */
        request->cursor = pb_cursor_in(arena, watch->incarnation.text, watch->cursor);
    request->pool = pb_string(watch->pool);
    request->wait_ms = watch->has_been_served ? POLL_MS : 0;

    const int status = rpc_call(watch->client, arena, &request->base, options, &page, err);
    const bool away = status == BERTH_UNAVAILABLE || status == BERTH_DEADLINE_EXCEEDED;
    if (away && watch->has_been_served) {
        if (!watch->away)
            say("%s; trying again", err->message);
        watch->away = true;
        return BERTH_OK;
    }
    TRY(status);

    watch->has_been_served = true;
    watch->away = false;
    if (page->incarnation_change != NULL)
        tell_of_change(watch, page->incarnation_change);
    move_to(watch, page->cursor);
    for (size_t i = 0; i < page->n_entries && watch->entries_left > 0; i++, watch->entries_left--)
        TRY(output_entry(watch->format, page->entries[i], err));
    return BERTH_OK;
}

static int follow(const struct invocation *call, struct rpc_client *client, struct berth_error *err)
{
    struct watch watch = {.client = client, .entries_left = INT64_MAX};
    int64_t after = FROM_NOW;

    TRY(output_format_of(call, &watch.format, err));
    TRY(flag_pool_or_all(call, &watch.pool, err));
    TRY(flag_integer(call, &flag_after, 0, INT64_MAX, &after, err));
    TRY(flag_integer(call, &flag_count, 1, INT64_MAX, &watch.entries_left, err));
    if (after == FROM_NOW)
        TRY(start_at_end(&watch, call->arena, err));
    else
        watch.cursor = (uint64_t)after;

    while (watch.entries_left > 0) {
        const struct arena_mark mark = arena_mark(call->arena);

        TRY(print_next_page(&watch, call->arena, err));
        arena_rewind(call->arena, mark);
    }
    return BERTH_OK;
}

static int run(const struct invocation *call, struct berth_error *err)
{
    return with_client(call, follow, err);
}

const struct command command_watch = {
    .name = "watch",
    .summary = "follow decisions as they are committed",
    .description = "Prints each new entry of the journal: its admissions and preemptions, and the\n"
                   "WAITs that changed. It reads by cursor, so it misses nothing, even across a\n"
                   "restart of the service. With -o json, each entry is one line.",
    .example = "berth watch --pool lab\n"
               "berth watch --after 41 -o json",
    .flags = (const struct flag *const[]){CLIENT_FLAGS, &flag_pool_filter, &flag_after, &flag_count,
                                          &flag_output, NULL},
    .run = run,
};
