#include "bridge/pages.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "bridge/letters.h"
#include "bridge/meters.h"
#include "ledger/sealed_entry.h"

enum {
    PAGE_ENTRIES = 1000,
    POLL_MS = 500, /* a stop waits for as long */
    CALL_TIMEOUT_MS = 30000,
};

struct reader {
    struct pages *pages;
    struct rpc_client *client;
    struct letter_writer writer;
    struct page *page; /* the one being filled */
    struct place place;
    bool knows_place;
};

static int call(struct reader *reader, struct arena *arena, const ProtobufCMessage *request,
                void *response, struct berth_error *err)
{
    return rpc_call(reader->client, arena, request, (struct rpc_options){CALL_TIMEOUT_MS}, response,
                    err);
}

static int read_decisions(struct reader *reader, const pb_read_decisions_request *request,
                          pb_read_decisions_response **read, struct berth_error *err)
{
    const struct rpc_options options = {
        .timeout_ms = CALL_TIMEOUT_MS,
        .response_type = reader->writer.json ? NULL : sealed_page_type(),
    };

    return rpc_call(reader->client, &reader->page->arena, &request->base, options, read, err);
}

static struct place place_of(const pb_cursor *cursor)
{
    struct place place = {cursor->sequence};

    snprintf(place.incarnation.text, sizeof place.incarnation.text, "%s", cursor->incarnation);
    return place;
}

/* From inside the monitor. */
static void show_lag(const struct pages *pages)
{
    const bool is_behind = pages->journal_end > pages->sent_through;

    metrics_set(pages->station->exporter.metrics, &meter_lag, NO_LABELS,
                is_behind ? (double)(pages->journal_end - pages->sent_through) : 0);
}

static void note_end(struct pages *pages, const pb_cursor *end)
{
    monitor_enter(&pages->station->monitor);
    pages->journal_end = end->sequence;
    show_lag(pages);
    monitor_leave(&pages->station->monitor);
}

static int recall_place(struct reader *reader, struct berth_error *err)
{
    struct pages *pages = reader->pages;
    pb_keep_cursor_request *request = PB_NEW(&reader->page->arena, keep_cursor_request);
    pb_keep_cursor_response *kept;

    request->name = pb_string(pages->station->settings.cursor_name);
    TRY(call(reader, &reader->page->arena, &request->base, &kept, err));
    if (kept->cursor != NULL)
        reader->place = place_of(kept->cursor);
    reader->knows_place = true;
    log_info("bridge", "going on after entry %" PRIu64, reader->place.sequence);

    monitor_enter(&pages->station->monitor);
    pages->sent_through = reader->place.sequence;
    monitor_leave(&pages->station->monitor);
    return BERTH_OK;
}

static int learn_pools(struct reader *reader, struct berth_error *err)
{
    const pb_get_status_request *request = PB_NEW(&reader->page->arena, get_status_request);
    pb_get_status_response *status;

    TRY(call(reader, &reader->page->arena, &request->base, &status, err));
    if (!status->ready)
        return error_set(err, BERTH_UNAVAILABLE, "%s", status->problem);
    for (size_t i = 0; i < status->n_pools; i++)
        letter_writer_meet(&reader->writer, status->pools[i]->name);
    return BERTH_OK;
}

static int tell_of_change(struct reader *reader, const pb_read_decisions_response *read,
                          uint64_t kept_through, struct berth_error *err)
{
    TRY(learn_pools(reader, err));
    log_warn("bridge", "Redis has restarted or failed over, and kept entries through %" PRIu64,
             kept_through);
    return letters_add_change(&reader->writer, reader->page, reader->place,
                              read->cursor->incarnation, kept_through, err);
}

/* The journal no longer has the place: it was trimmed, or Redis has lost everything. To stop would
 * only let more decisions expire, so all are told, and the bridge goes on with what there is. */
static int start_over(struct reader *reader, pb_read_decisions_request *request,
                      pb_read_decisions_response **read, struct berth_error *err)
{
    const struct berth_error refusal = *err;

    request->cursor = NULL;
    request->wait_ms = 0;
    TRY(read_decisions(reader, request, read, err));
    if (text_equal((*read)->cursor->incarnation, reader->place.incarnation.text))
        TRY(learn_pools(reader, err));
    else
        TRY(tell_of_change(reader, *read, 0, err));

    log_error("bridge",
              "entries after %" PRIu64 " may never reach the bus: %s; going on from the oldest",
              reader->place.sequence, refusal.message);
    metrics_add(reader->pages->station->exporter.metrics, &meter_gaps, NO_LABELS, 1);
    return letters_add_gap(&reader->writer, reader->page, reader->place, refusal.message, err);
}

static int fill_page(void *context, struct berth_error *err)
{
    struct reader *reader = context;
    struct page *page = reader->page;
    pb_read_decisions_request *request = PB_NEW(&page->arena, read_decisions_request);
    pb_read_decisions_response *read;

    if (!reader->knows_place) {
        TRY(recall_place(reader, err));
    } else {
        request->wait_ms = POLL_MS;
    }
    if (reader->place.sequence != 0 || reader->place.incarnation.text[0] != '\0')
        request->cursor =
            pb_cursor_in(&page->arena, reader->place.incarnation.text, reader->place.sequence);
    request->limit = PAGE_ENTRIES;

    const int status = read_decisions(reader, request, &read, err);
    TRY(status == BERTH_OUT_OF_RANGE ? start_over(reader, request, &read, err) : status);
    if (read->incarnation_change != NULL)
        TRY(tell_of_change(reader, read, read->incarnation_change->kept_through, err));
    for (size_t i = 0; i < read->n_entries; i++)
        TRY(letters_add_entry(&reader->writer, page, read->entries[i], read->cursor->incarnation,
                              err));
    page->after = place_of(read->cursor);
    note_end(reader->pages, read->end);
    return BERTH_OK;
}

/* Keeps the lag true while there is no room for another page. */
static void look_at_end(struct reader *reader)
{
    struct arena arena = {0};
    const pb_get_status_request *request = PB_NEW(&arena, get_status_request);
    pb_get_status_response *status;
    struct berth_error ignored; /* the next page will tell */

    if (call(reader, &arena, &request->base, &status, &ignored) == BERTH_OK && status->ready)
        note_end(reader->pages, status->end);
    arena_free(&arena);
}

/* Returns false if fewer than `least` or more than `most` pages are still full after the time. */
static bool await_full_pages(struct pages *pages, uint64_t least, uint64_t most, int timeout_ms)
{
    struct station *station = pages->station;
    const int64_t until_ms = clock_steady_ms() + timeout_ms;
    bool is_so;

    monitor_enter(&station->monitor);
    for (;;) {
        const uint64_t full = pages->filled - pages->emptied;

        is_so = full >= least && full <= most;
        if (is_so || station->stopping || clock_steady_ms() >= until_ms)
            break;
        monitor_wait_until(&station->monitor, until_ms);
    }
    monitor_leave(&station->monitor);
    return is_so;
}

static void clear(struct page *page)
{
    arena_free(&page->arena);
    *page = (struct page){0};
}

static void read_page(struct reader *reader)
{
    struct pages *pages = reader->pages;
    struct page *page = &pages->ring[pages->filled % COUNT_OF(pages->ring)];
    struct berth_error err;

    reader->page = page;
    if (arena_guard(&page->arena, fill_page, reader, &err) != BERTH_OK) {
        clear(page);
        station_back_off(pages->station, LINK_READING, &err);
        return;
    }
    station_link_works(pages->station, LINK_READING);
    reader->place = page->after;
    if (page->letters.count == 0) {
        clear(page);
        return;
    }

    monitor_enter(&pages->station->monitor);
    pages->filled++;
    monitor_notify(&pages->station->monitor);
    monitor_leave(&pages->station->monitor);
}

void *pages_run(void *context)
{
    struct pages *pages = context;
    const struct bridge_settings *settings = &pages->station->settings;
    struct arena lasting = {0};
    struct reader reader = {
        .pages = pages,
        .client = settings->clients[THREAD_PAGES],
        .writer = {.json = settings->json, .pools = {.arena = &lasting}},
    };

    while (!pages->station->stopping) {
        if (await_full_pages(pages, 0, COUNT_OF(pages->ring) - 1, 2 * POLL_MS))
            read_page(&reader);
        else if (!pages->station->stopping)
            look_at_end(&reader);
    }
    arena_free(&lasting);
    return NULL;
}

struct page *pages_await(struct pages *pages, int timeout_ms)
{
    if (!await_full_pages(pages, 1, COUNT_OF(pages->ring), timeout_ms))
        return NULL;
    return &pages->ring[pages->emptied % COUNT_OF(pages->ring)];
}

void pages_done(struct pages *pages, struct page *page)
{
    const uint64_t sequence = page->after.sequence;

    clear(page);
    monitor_enter(&pages->station->monitor);
    pages->emptied++;
    pages->sent_through = sequence;
    show_lag(pages);
    monitor_notify(&pages->station->monitor);
    monitor_leave(&pages->station->monitor);
}

void pages_release(struct pages *pages)
{
    for (size_t i = 0; i < COUNT_OF(pages->ring); i++)
        clear(&pages->ring[i]);
}
