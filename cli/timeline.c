#include "timeline.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "output.h"

enum {
    PAGE_ENTRIES = 1000
};

/* NULL unless that is all that the entry has. */
static const pb_decision *only_wait_of(const pb_entry *entry)
{
    const pb_decision_set *set = entry->decisions;
    const bool is_one_wait = set->n_decisions == 1 && set->n_evictions == 0 &&
                             set->decisions[0]->verdict == PB_ENUM(VERDICT, WAIT);

    return is_one_wait ? set->decisions[0] : NULL;
}

static bool repeats_last(const struct timeline *timeline, const pb_entry *entry)
{
    const pb_decision *wait = only_wait_of(entry);
    const pb_decision *last =
        timeline->count > 0 ? only_wait_of(timeline->items[timeline->count - 1]) : NULL;

    return wait != NULL && last != NULL && text_equal(wait->workload, last->workload) &&
           text_equal(wait->uid, last->uid) && text_equal(wait->reason, last->reason) &&
           text_equal(wait->blocked_by, last->blocked_by);
}

struct reading {
    struct timeline_query query;
    struct timeline *timeline;
    struct arena events;
    struct arena page;
};

static bool is_later(const struct timeline_query *query, const pb_entry *entry)
{
    return (query->sequence != 0 && entry->sequence > query->sequence) ||
           (query->at_ms != 0 && entry->committed_ms > query->at_ms);
}

static void add_event(struct reading *reading, pb_entry *entry)
{
    struct timeline *timeline = reading->timeline;

    if (timeline->count == TIMELINE_LIMIT) {
        timeline->goes_on = timeline->count_by_then <= TIMELINE_LIMIT / 2;
        if (timeline->goes_on)
            return;
        VECTOR_REMOVE(timeline, 0);
        timeline->count_by_then--;
        timeline->left_out++;
    }
    VECTOR_PUSH(&reading->events, timeline, entry);
    if (!is_later(&reading->query, entry))
        timeline->count_by_then = timeline->count;
}

static void copy_events(struct timeline *timeline, struct arena *arena)
{
    pb_entry **copies = ARENA_ARRAY(arena, pb_entry *, timeline->count);

    for (size_t i = 0; i < timeline->count; i++)
        copies[i] = pb_copy(arena, &timeline->items[i]->base);
    timeline->items = copies;
    timeline->capacity = timeline->count;
}

/* The events that stay move to a new arena, so that those which were dropped take no memory. */
static void add_page(struct reading *reading, const pb_read_decisions_response *page)
{
    struct arena fresh = {0};

    if (page->n_entries == 0)
        return;
    for (size_t i = 0; i < page->n_entries; i++) {
        if (page->entries[i]->decisions != NULL &&
            !repeats_last(reading->timeline, page->entries[i]))
            add_event(reading, page->entries[i]);
    }
    copy_events(reading->timeline, &fresh);
    arena_free(&reading->events);
    reading->events = fresh;
}

static int read_pages(const struct history *history, struct reading *reading,
                      struct berth_error *err)
{
    struct timeline *out = reading->timeline;
    pb_read_decisions_request request = BERTH__V1__READ_DECISIONS_REQUEST__INIT;
    pb_cursor cursor = BERTH__V1__CURSOR__INIT;

    request.pool = pb_string(reading->query.pool);
    request.workload = pb_string(reading->query.workload);
    request.limit = PAGE_ENTRIES;
    for (uint64_t end = UINT64_MAX; cursor.sequence < end && !out->goes_on;) {
        pb_read_decisions_response *page;

        arena_free(&reading->page);
        const int status = history_read_page(history, &reading->page, &request, &page, err);

        if (status == BERTH_OUT_OF_RANGE && request.cursor != NULL) {
            request.cursor = NULL; /* trimming has overtaken it: on from the oldest */
            continue;
        }
        TRY(status);
        add_page(reading, page);
        if (end == UINT64_MAX) {
            end = page->end->sequence;
            out->trimmed_through = page->trimmed_through;
        }
        cursor.sequence = page->cursor->sequence;
        request.cursor = &cursor;
        if (history->listener.advanced != NULL && cursor.sequence < end)
            history->listener.advanced(history->listener.context,
                                       cursor.sequence - out->trimmed_through,
                                       end - out->trimmed_through);
    }
    return BERTH_OK;
}

int timeline_read(const struct history *history, struct arena *arena, struct timeline_query query,
                  struct timeline *out, struct berth_error *err)
{
    struct reading reading = {query, out};

    *out = (struct timeline){0};
    const int status = read_pages(history, &reading, err);
    copy_events(out, arena);
    arena_free(&reading.events);
    arena_free(&reading.page);
    return status;
}

struct row {
    struct table *table;
    const pb_entry *entry;
    bool is_marked;
};

static void begin_row(const struct row *row, enum colour colour, const char *event,
                      const char *reason)
{
    table_cell(row->table, row->is_marked ? COLOUR_BOLD : COLOUR_NONE, "%s%" PRIu64,
               row->is_marked ? "> " : "  ", row->entry->sequence);
    table_cell(row->table, COLOUR_NONE, "%s", timestamp_format(row->entry->committed_ms).text);
    table_cell(row->table, colour, "%s", event);
    table_cell(row->table, COLOUR_NONE, "%s", reason);
}

/* All are the workload's own: one for each rule, or each pod. */
static void add_eviction(const struct row *row, pb_target *const *targets, size_t count,
                         const char *preemptor)
{
    size_t pods = 0;

    for (size_t i = 0; i < count; i++)
        pods += targets[i]->whole ? 0 : targets[i]->n_pods;
    begin_row(row, COLOUR_RED, "EVICT", targets[0]->reason);
    if (preemptor[0] == '\0')
        table_cell(row->table, COLOUR_NONE, "%s", targets[0]->message);
    else if (pods > 0)
        table_cell(row->table, COLOUR_NONE, "%zu pod%s, to make room for %s", pods, plural(pods),
                   preemptor);
    else
        table_cell(row->table, COLOUR_NONE, "to make room for %s", preemptor);
}

static void add_rows(const struct row *row, const char *workload)
{
    const struct selection own = {.workload = workload};
    const pb_decision_set *set = row->entry->decisions;

    for (size_t i = 0; i < set->n_decisions; i++) {
        const pb_decision *decision = set->decisions[i];

        if (selection_has_workload(&own, decision->workload, decision->queue)) {
            begin_row(row, verdict_colour(decision->verdict), verdict_name(decision->verdict),
                      decision->reason);
            table_cell(row->table, COLOUR_NONE, "%s", decision->message);
        } else if (decision->n_targets > 0) {
            add_eviction(row, decision->targets, decision->n_targets, decision->workload);
        }
    }
    if (set->n_evictions > 0)
        add_eviction(row, set->evictions, set->n_evictions, set->evictions[0]->claimant);
}

void timeline_print(struct arena *arena, const struct timeline *timeline, const char *workload)
{
    static const char *const headings[] = {"  ENTRY", "TIME", "EVENT", "REASON", "WHY", NULL};
    struct table *table = table_create(arena, headings);

    print_heading("Timeline");
    if (timeline->left_out > 0)
        print_line(COLOUR_DIM,
                   "%zu earlier events are left out: `berth replay --workload` has all.",
                   timeline->left_out);
    else if (timeline->trimmed_through > 0)
        print_line(COLOUR_DIM, "Entries up to %" PRIu64 " have been trimmed.",
                   timeline->trimmed_through);
    for (size_t i = 0; i < timeline->count; i++)
        add_rows(&(struct row){table, timeline->items[i], i + 1 == timeline->count_by_then},
                 workload);
    if (timeline->count > 0)
        table_print(table);
    else
        print_line(COLOUR_DIM, "No entry has a decision on it.");
    if (timeline->goes_on)
        print_line(COLOUR_DIM, "Later events are left out: `berth replay --workload` has all.");
}
