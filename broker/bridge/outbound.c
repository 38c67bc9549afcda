#include "bridge/outbound.h"

#include "base/amount.h"
#include "base/clock.h"
#include "bridge/meters.h"
#include "bridge/outlet.h"

enum {
    IDLE_MS = 500,
    SAVE_EVERY_MS = 200, /* at most: each time is a write to Redis, and perhaps to its disk */
    SAVE_TIMEOUT_MS = 2000,
};

struct outbound {
    struct station *station;
    struct outlet outlet;
    struct page *page; /* being sent */

    struct place sent_through;
    bool is_saved;
    int64_t next_save_ms; /* by the steady clock */
};

/* A failure holds nothing up: the next attempt saves a later place. */
static void save_place(struct outbound *outbound)
{
    struct station *station = outbound->station;
    struct arena arena = {0};
    pb_keep_cursor_request *request = PB_NEW(&arena, keep_cursor_request);
    pb_keep_cursor_response *response;
    struct berth_error err;

    request->name = pb_string(station->settings.cursor_name);
    request->cursor = pb_cursor_in(&arena, outbound->sent_through.incarnation.text,
                                   outbound->sent_through.sequence);
    outbound->is_saved =
        rpc_call(station->settings.clients[THREAD_OUTBOUND], &arena, &request->base,
                 (struct rpc_options){SAVE_TIMEOUT_MS}, &response, &err) == BERTH_OK;
    outbound->next_save_ms = clock_steady_ms() + SAVE_EVERY_MS;
    arena_free(&arena);

    if (outbound->is_saved)
        station_link_works(station, LINK_SAVING);
    else
        station_link_fails(station, LINK_SAVING, &err);
}

static void measure(struct metrics *metrics, const struct page *page)
{
    const int64_t now_ms = clock_wall_ms();

    metrics_add(metrics, &meter_sent, NO_LABELS, (double)page->letters.count);
    VECTOR_EACH (letter, &page->letters) {
        if (letter->time_ms != 0)
            metrics_observe(metrics, &meter_entry_seconds, NO_LABELS,
                            (double)amount_max(now_ms - letter->time_ms, 0) / 1000);
    }
}

static int send_page(void *context, struct berth_error *err)
{
    struct outbound *outbound = context;
    struct page *page = outbound->page;

    TRY(outlet_send(&outbound->outlet, &page->arena, page->letters.items, page->letters.count,
                    err));
    measure(outbound->station->exporter.metrics, page);
    outbound->sent_through = page->after;
    outbound->is_saved = false;
    return BERTH_OK;
}

void *outbound_run(void *context)
{
    struct pages *pages = context;
    struct station *station = pages->station;
    struct outbound outbound = {
        .station = station,
        .outlet = {station, TOPIC_DECISIONS, LINK_SENDING},
        .is_saved = true,
    };
    struct berth_error err;

    for (int wait_ms = 0; !station->stopping;
         wait_ms = outbound.is_saved ? IDLE_MS : SAVE_EVERY_MS) {
        outbound.page = pages_await(pages, wait_ms);
        if (outbound.page == NULL)
            outlet_send(&outbound.outlet, NULL, NULL, 0, &err);
        else if (arena_guard(&outbound.page->arena, send_page, &outbound, &err) == BERTH_OK)
            pages_done(pages, outbound.page);
        else
            station_back_off(station, LINK_SENDING, &err);

        if (!outbound.is_saved && clock_steady_ms() >= outbound.next_save_ms)
            save_place(&outbound);
    }
    if (!outbound.is_saved)
        save_place(&outbound);
    outlet_close(&outbound.outlet);
    return NULL;
}
