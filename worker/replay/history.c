#include "replay/history.h"

#include "ledger/inputs.h"
#include "ledger/journal.h"

static const struct rpc_options call_options = {.timeout_ms = 60000};

struct walk {
    const struct history *history;
    const char *pool;
    entry_visitor *visit;
    void *context;
    uint64_t cursor;
    uint64_t end; /* UINT64_MAX until the first page tells */
};

static int read_page(const struct walk *walk, struct arena *arena,
                     pb_read_decisions_response **page, struct berth_error *err)
{
    pb_read_decisions_request *request = PB_NEW(arena, read_decisions_request);

    request->cursor = pb_cursor_at(arena, walk->cursor);
    request->pool = pb_string(walk->pool);
    request->include_views = true;
    if (walk->history->broker != NULL)
        return rpc_call(walk->history->broker, arena, &request->base, call_options, page, err);
    *page = PB_NEW(arena, read_decisions_response);
    return ledger_read_journal(walk->history->ledger, arena, request, *page, err);
}

static int visit_page(struct walk *walk, struct arena *arena, struct berth_error *err)
{
    pb_read_decisions_response *page;

    TRY(read_page(walk, arena, &page, err));
    if (walk->end == UINT64_MAX)
        walk->end = page->end->sequence;
    for (size_t i = 0; i < page->n_entries && page->entries[i]->sequence <= walk->end; i++)
        TRY(walk->visit(walk->context, page->entries[i], err));
    walk->cursor = page->cursor->sequence;
    return BERTH_OK;
}

int history_walk(const struct history *history, const char *pool, entry_visitor *visit,
                 void *context, struct berth_error *err)
{
    struct walk walk = {history, pool, visit, context, .end = UINT64_MAX};
    int status = BERTH_OK;

    while (status == BERTH_OK && walk.cursor < walk.end) {
        struct arena arena = {0};

        status = visit_page(&walk, &arena, err);
        arena_free(&arena);
    }
    return status;
}

int history_load_input(const struct history *history, struct arena *arena, const char *digest,
                       const ProtobufCMessageDescriptor *type, void *out, struct berth_error *err)
{
    if (history->ledger != NULL)
        return ledger_load_input(history->ledger, arena, digest, type, out, err);

    pb_get_input_request *request = PB_NEW(arena, get_input_request);
    pb_get_input_response *response;
    request->digest = pb_string(digest);
    TRY(rpc_call(history->broker, arena, &request->base, call_options, &response, err));
    return pb_unpack(arena, type, response->content.data, response->content.len, out, err);
}
