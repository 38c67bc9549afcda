/* Going through a history in order, while it may be trimmed from behind. */
#include <inttypes.h>

#include "replay/history.h"

struct walk {
    struct history *history;
    const struct selection *selection;
    const struct history_follower *follower; /* NULL if the checkpoint is not wanted */
    entry_visitor *visit;
    void *context;

    uint64_t start;  /* the cursor that it began with */
    uint64_t cursor; /* all up to it has been dealt with */
    uint64_t stop;
};

static void note_reach(struct history *history, uint64_t trimmed_through, const pb_cursor *end)
{
    history->trimmed_through = trimmed_through;
    history->end = end->sequence;
    snprintf(history->incarnation.text, sizeof history->incarnation.text, "%s", end->incarnation);
}

static void choose_range(struct walk *walk)
{
    const struct history *history = walk->history;
    const struct selection *selection = walk->selection;

    walk->stop =
        selection->last != 0 && selection->last < history->end ? selection->last : history->end;
    walk->start = selection->first > history->trimmed_through ? selection->first - 1
                                                              : history->trimmed_through;
    walk->cursor = walk->start;
}

static void advance(struct walk *walk, uint64_t sequence)
{
    const struct history_listener *listener = &walk->history->listener;

    if (sequence <= walk->cursor)
        return;
    walk->cursor = sequence;
    if (listener->advanced != NULL && sequence <= walk->stop)
        listener->advanced(listener->context, sequence - walk->start, walk->stop - walk->start);
}

static int offer(struct walk *walk, const pb_entry *entry, struct berth_error *err)
{
    const bool is_kept = entry->sequence > walk->history->trimmed_through;

    if ((is_kept || walk->follower != NULL) && selection_has_entry(walk->selection, entry))
        TRY(walk->visit(walk->context, entry, err));
    advance(walk, entry->sequence);
    return BERTH_OK;
}

static int begin(const struct walk *walk, struct berth_error *err)
{
    return walk->follower != NULL ? walk->follower->begin(walk->context, err) : BERTH_OK;
}

static int take_record(struct walk *walk, struct arena *arena, bool *is_over,
                       struct berth_error *err)
{
    struct history *history = walk->history;
    pb_export_record *record;

    TRY(export_file_read(history->file, arena, &record, err));
    if (record->head != NULL) {
        note_reach(history, record->head->trimmed_through, record->head->end);
        choose_range(walk);
        return begin(walk, err);
    }
    *is_over = record->tail != NULL ||
               (walk->cursor >= walk->stop && record->entry->sequence > history->trimmed_through);
    if (*is_over)
        return BERTH_OK;
    TRY(last_inputs_follow(&history->file_inputs, record, err));
    return offer(walk, record->entry, err);
}

static int walk_file(struct walk *walk, struct berth_error *err)
{
    int status = export_file_rewind(walk->history->file, err);

    for (bool is_over = false; status == BERTH_OK && !is_over;) {
        struct arena arena = {0};

        status = take_record(walk, &arena, &is_over, err);
        arena_free(&arena);
    }
    last_inputs_free(&walk->history->file_inputs);
    return status;
}

/* The last sequence from low to high that was committed before the time; low if none was. Entries
 * are in the order of their times, unless Redis's clock has been set back. */
static int last_before(const struct history *history, struct arena *arena, uint64_t low,
                       uint64_t high, int64_t time_ms, bool damage_is_before, uint64_t *out,
                       struct berth_error *err)
{
    while (low < high) {
        const uint64_t middle = high - (high - low) / 2;
        const struct arena_mark mark = arena_mark(arena);
        pb_read_decisions_response *page;

        TRY(history_peek(history, arena, pb_cursor_at(arena, middle - 1), &page, err));

        const bool is_readable = page->n_entries > 0 && page->entries[0]->damage[0] == '\0';
        if (is_readable ? page->entries[0]->committed_ms < time_ms : damage_is_before)
            low = middle;
        else
            high = middle - 1;
        arena_rewind(arena, mark);
    }
    *out = low;
    return BERTH_OK;
}

static int narrow_by_time(struct walk *walk, struct arena *arena, struct berth_error *err)
{
    const struct selection *selection = walk->selection;

    if (selection->since_ms != 0)
        TRY(last_before(walk->history, arena, walk->cursor, walk->stop, selection->since_ms, false,
                        &walk->cursor, err));
    if (selection->until_ms != 0)
        TRY(last_before(walk->history, arena, walk->cursor, walk->stop, selection->until_ms + 1,
                        true, &walk->stop, err));
    walk->start = walk->cursor;
    return BERTH_OK;
}

/* Of the checkpoint or the journal: those after `from`, up to `through`. */
static int visit_pages(struct walk *walk, struct arena *arena, bool checkpoint, uint64_t from,
                       uint64_t through, struct berth_error *err)
{
    const struct history *history = walk->history;

    while (from < through) {
        pb_read_decisions_request *request = PB_NEW(arena, read_decisions_request);
        pb_read_decisions_response *page;

        request->cursor = pb_cursor_in(arena, history->incarnation.text, from);
        request->pool = pb_string(walk->selection->pool != NULL ? walk->selection->pool : "");
        request->include_views = true;
        request->checkpoint = checkpoint;
        TRY(history_read_page(history, arena, request, &page, err));
        if (page->incarnation_change != NULL && page->incarnation_change->kept_through < walk->stop)
            return error_set(err, BERTH_UNAVAILABLE,
                             "Redis has lost the entries after %" PRIu64 " while they were read",
                             page->incarnation_change->kept_through);
        if (page->cursor->sequence <= from) /* its end, or its trimming, has gone back */
            return history_fail_on_change(err);
        for (size_t i = 0; i < page->n_entries && page->entries[i]->sequence <= through; i++)
            TRY(offer(walk, page->entries[i], err));
        from = page->cursor->sequence;
        advance(walk, from < through ? from : through);
        arena_free(arena);
    }
    return BERTH_OK;
}

static int walk_on(struct walk *walk, struct arena *arena, struct berth_error *err)
{
    TRY(begin(walk, err));
    if (walk->follower != NULL)
        TRY(visit_pages(walk, arena, true, 0, walk->history->trimmed_through, err));
    TRY(narrow_by_time(walk, arena, err));
    return visit_pages(walk, arena, false, walk->cursor, walk->stop, err);
}

/* Fails with BERTH_OUT_OF_RANGE, leaving err alone, unless the journal has been trimmed further. */
static int catch_up(struct walk *walk, struct arena *arena, struct berth_error *err)
{
    struct history *history = walk->history;
    pb_read_decisions_response *page;

    TRY(history_peek(history, arena, NULL, &page, err));
    if (page->trimmed_through <= history->trimmed_through)
        return BERTH_OUT_OF_RANGE;

    const uint64_t last_missed =
        page->trimmed_through < walk->stop ? page->trimmed_through : walk->stop;
    if (history->listener.missed != NULL && last_missed > walk->cursor)
        history->listener.missed(history->listener.context, walk->cursor + 1, last_missed);
    history->trimmed_through = page->trimmed_through;
    if (walk->cursor < page->trimmed_through || walk->follower != NULL)
        walk->cursor = page->trimmed_through;
    return BERTH_OK;
}

static int walk_ledger(struct walk *walk, struct arena *arena, struct berth_error *err)
{
    pb_read_decisions_response *page;

    TRY(history_peek(walk->history, arena, NULL, &page, err));
    note_reach(walk->history, page->trimmed_through, page->end);
    choose_range(walk);

    int status;
    while ((status = walk_on(walk, arena, err)) == BERTH_OUT_OF_RANGE) {
        TRY(catch_up(walk, arena, err));
        /* All that was wanted is gone. A follower is told, as what it has may be of no use now. */
        if (walk->cursor > walk->stop)
            return begin(walk, err);
    }
    return status;
}

static int run(struct walk *walk, struct berth_error *err)
{
    if (walk->history->file != NULL)
        return walk_file(walk, err);

    struct arena arena = {0};
    const int status = walk_ledger(walk, &arena, err);
    arena_free(&arena);
    return status;
}

int history_walk(struct history *history, const struct selection *selection, entry_visitor *visit,
                 void *context, struct berth_error *err)
{
    return run(&(struct walk){history, selection, NULL, visit, context}, err);
}

int history_follow(struct history *history, const struct history_follower *follower,
                   struct berth_error *err)
{
    const struct selection selection = {.pool = follower->pool, .last = follower->last};

    return run(&(struct walk){history, &selection, follower, follower->visit, follower->context},
               err);
}
