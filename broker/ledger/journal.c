/* The journal is a stream whose ids are SEQUENCE-0. Its end is also kept in a key of its own, so
 * that even the loss of the newest entries shows. */
#include "ledger/journal.h"

#include <inttypes.h>

#include "base/text.h"
#include "ledger/records.h"
#include "ledger/replication.h"
#include "ledger/survey.h"
#include "wire/selection.h"

/* A page ends with the entry that takes its decoded size past this. */
#define PAGE_MEMORY ((size_t)32 << 20)
/* Whoever gets sealed entries may decode them, which takes several times as much. */
#define SEALED_PAGE_MEMORY (PAGE_MEMORY / 4)

enum {
    DEFAULT_LIMIT = 100,
    SCAN_LIMIT = 1000, /* entries looked at for one page, those of other pools included */
    /* Entries fetched at once: few, as each may be huge, but more after a batch of small ones. */
    BATCH = 16,
    LARGE_BATCH = 64,
    SMALL_ENTRY = 8 << 10, /* bytes, as stored */
    READ_ATTEMPTS = 10,
};

struct reading {
    struct arena *arena;
    const pb_read_decisions_request *request;
    bool seals;
    VECTOR(pb_entry *) entries;
    uint64_t cursor;
    size_t scanned;
    bool last_batch_was_small;
    size_t held_at_start;
    uint64_t first_missing; /* 0 if none is */
};

int ledger_journal_end(struct ledger *ledger, uint64_t *sequence, struct berth_error *err)
{
    const redisReply *reply;

    TRY(redis_command(ledger, &reply, err, "GET " KEY_SEQUENCE));
    *sequence = (uint64_t)reply_number(reply);
    return BERTH_OK;
}

static void add_damaged(struct reading *reading, uint64_t sequence, char *damage)
{
    pb_entry *entry = PB_NEW(reading->arena, entry);

    entry->sequence = sequence;
    entry->damage = damage;
    VECTOR_PUSH(reading->arena, &reading->entries, entry);
    reading->cursor = sequence;
}

static void add_gap(struct reading *reading, uint64_t last_missing)
{
    const uint64_t first = reading->cursor + 1;

    add_damaged(reading, last_missing,
                first == last_missing ? pb_string("it is missing from the journal")
                                      : arena_printf(reading->arena,
                                                     "entries %" PRIu64 " to %" PRIu64
                                                     " are missing from the journal",
                                                     first, last_missing));
}

/* Leaves nothing in the arena of an entry that is not wanted. */
static int add_entry(struct reading *reading, const redisReply *item, struct berth_error *err)
{
    const pb_read_decisions_request *request = reading->request;
    const struct arena_mark mark = arena_mark(reading->arena);
    struct berth_error cause;
    pb_entry *entry;

    reading->cursor = record_sequence(item);
    if (request->pool[0] != '\0' && !text_equal(record_field(item, "pool")->str, request->pool))
        return BERTH_OK;

    const int status = record_read(reading->arena, item, request, reading->seals, &entry, &cause);
    if (status == BERTH_DATA_LOSS) {
        add_damaged(reading, reading->cursor, arena_strdup(reading->arena, cause.message));
        return BERTH_OK;
    }
    if (status != BERTH_OK)
        return error_set(err, status, "entry %" PRIu64 ": %s", reading->cursor, cause.message);

    if (entry != NULL && request->workload[0] != '\0')
        entry = selection_narrow(reading->arena, &(struct selection){.workload = request->workload},
                                 entry);
    if (entry != NULL)
        VECTOR_PUSH(reading->arena, &reading->entries, entry);
    else
        arena_rewind(reading->arena, mark);
    return BERTH_OK;
}

static size_t room_left(const struct reading *reading)
{
    const size_t limit = reading->request->limit != 0 ? reading->request->limit : DEFAULT_LIMIT;
    const size_t memory = reading->seals ? SEALED_PAGE_MEMORY : PAGE_MEMORY;

    if (reading->scanned >= SCAN_LIMIT || reading->arena->held > reading->held_at_start + memory)
        return 0;
    return limit - reading->entries.count;
}

/* The checkpoint has only some of the sequences, and lacks none. */
static void pass_over(struct reading *reading, uint64_t last_missing)
{
    if (reading->request->checkpoint) {
        reading->cursor = last_missing;
        return;
    }
    if (reading->first_missing == 0)
        reading->first_missing = reading->cursor + 1;
    add_gap(reading, last_missing);
}

static int read_batch(struct ledger *ledger, struct reading *reading, uint64_t end,
                      struct berth_error *err)
{
    const size_t most = reading->last_batch_was_small ? LARGE_BATCH : BATCH;
    const int count = (int)(room_left(reading) < most ? room_left(reading) : most);
    const redisReply *batch;

    TRY(redis_command(ledger, &batch, err,
                      reading->request->checkpoint
                          ? "XRANGE " KEY_CHECKPOINT " %" PRIu64 " %" PRIu64 " COUNT %d"
                          : "XRANGE " KEY_JOURNAL " %" PRIu64 " %" PRIu64 " COUNT %d",
                      reading->cursor + 1, end, count));
    if (batch->elements == 0)
        pass_over(reading, end);
    reading->last_batch_was_small = true;
    for (size_t i = 0; i < batch->elements && room_left(reading) > 0; i++) {
        const uint64_t sequence = record_sequence(batch->element[i]);

        if (sequence > reading->cursor + 1)
            pass_over(reading, sequence - 1);
        if (room_left(reading) > 0)
            TRY(add_entry(reading, batch->element[i], err));
        reading->scanned++;
        if (record_size(batch->element[i]) > SMALL_ENTRY)
            reading->last_batch_was_small = false;
    }
    return BERTH_OK;
}

static bool is_of_another_incarnation(const pb_cursor *cursor, const struct survey *survey)
{
    return cursor->incarnation[0] != '\0' && !text_equal(cursor->incarnation, survey->incarnation);
}

/* A cursor that does not fit may be the first sign of a restart or a failover: no script has begun
 * the new incarnation yet, or this connection is still with the old primary. */
static int survey_for(struct ledger *ledger, struct arena *arena, const pb_cursor *cursor,
                      struct survey *survey, struct berth_error *err)
{
    TRY(ledger_survey(ledger, arena, survey, err));

    const bool is_past_end =
        cursor->incarnation[0] != '\0' && cursor->sequence > survey->journal_end;
    if (!is_past_end && !is_of_another_incarnation(cursor, survey))
        return BERTH_OK;
    sentinel_doubt_primary(&ledger->sentinels);
    TRY(ledger_refresh(ledger, arena, "", NULL, err));
    return ledger_survey(ledger, arena, survey, err);
}

/* Moves a cursor of an earlier incarnation back to the last entry that has survived it. */
static int carry_over(struct ledger *ledger, struct reading *reading,
                      pb_read_decisions_response *page, struct berth_error *err)
{
    const char *incarnation = reading->request->cursor->incarnation;
    const redisReply *kept;

    TRY(redis_command(ledger, &kept, err, "HGET " KEY_INCARNATIONS " %s", incarnation));
    if (kept->type == REDIS_REPLY_NIL)
        return error_set(err, BERTH_OUT_OF_RANGE,
                         "the cursor is of an incarnation that this journal does not know: it is "
                         "another journal's, or Redis has lost all of that one");

    page->incarnation_change = PB_NEW(reading->arena, incarnation_change);
    page->incarnation_change->kept_through = (uint64_t)reply_number(kept);
    if (reading->cursor > page->incarnation_change->kept_through)
        reading->cursor = page->incarnation_change->kept_through;
    return BERTH_OK;
}

static int check_cursor(const struct reading *reading, const struct survey *survey,
                        struct berth_error *err)
{
    if (reading->cursor > survey->journal_end)
        return error_set(err, BERTH_OUT_OF_RANGE,
                         "the cursor is at %" PRIu64 " and the journal ends at %" PRIu64
                         ": it is another journal's, or Redis has lost entries",
                         reading->cursor, survey->journal_end);
    if (reading->cursor < survey->trimmed_through && !reading->request->checkpoint)
        return error_set(err, BERTH_OUT_OF_RANGE,
                         "the cursor is too old: it is at %" PRIu64 ", and entries up to %" PRIu64
                         " have been trimmed",
                         reading->cursor, survey->trimmed_through);
    return BERTH_OK;
}

/* Fails with BERTH_ABORTED if entries were trimmed from under it. */
static int read_page(struct ledger *ledger, struct reading *reading,
                     pb_read_decisions_response *page, struct berth_error *err)
{
    struct arena *arena = reading->arena;
    const pb_read_decisions_request *request = reading->request;
    const pb_cursor *given = request->cursor != NULL ? request->cursor : pb_cursor_at(arena, 0);
    struct survey survey;

    TRY(survey_for(ledger, arena, given, &survey, err));

    const uint64_t connection = ledger->connection;
    const bool starts_at_oldest = request->cursor == NULL && !request->checkpoint;
    reading->cursor = starts_at_oldest ? survey.trimmed_through : given->sequence;
    if (is_of_another_incarnation(given, &survey))
        TRY(carry_over(ledger, reading, page, err));
    TRY(check_cursor(reading, &survey, err));

    const uint64_t start = reading->cursor;
    const uint64_t stop = request->checkpoint ? survey.trimmed_through : survey.journal_end;
    while (reading->cursor < stop && room_left(reading) > 0)
        TRY(read_batch(ledger, reading, stop, err));

    page->entries = reading->entries.items;
    page->n_entries = reading->entries.count;
    page->cursor = pb_cursor_in(arena, survey.incarnation, reading->cursor);
    page->end = pb_cursor_in(arena, survey.incarnation, survey.journal_end);
    page->trimmed_through = survey.trimmed_through;

    if (reading->first_missing != 0) {
        TRY(ledger_survey(ledger, arena, &survey, err));
        if (survey.trimmed_through >= reading->first_missing)
            return error_set(err, BERTH_ABORTED, "the journal is trimmed faster than it is read");
    }
    if (ledger->connection != connection) /* the page may be of two incarnations */
        return error_set(err, BERTH_UNAVAILABLE, "Redis at %s was away during the call",
                         ledger->url->shown);
    return ledger_withhold_unreplicated(ledger, start, page, err);
}

static int read_journal(struct ledger *ledger, struct arena *arena,
                        const pb_read_decisions_request *request, bool seals,
                        pb_read_decisions_response *page, struct berth_error *err)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        struct reading reading = {arena, request, seals, .held_at_start = arena->held};
        const int status = read_page(ledger, &reading, page, err);

        if (status != BERTH_ABORTED)
            return status;
    }
    return error_set(err, BERTH_UNAVAILABLE, "the journal is being trimmed: try again");
}

int ledger_read_journal(struct ledger *ledger, struct arena *arena,
                        const pb_read_decisions_request *request, pb_read_decisions_response *page,
                        struct berth_error *err)
{
    return read_journal(ledger, arena, request, false, page, err);
}

int ledger_read_journal_sealed(struct ledger *ledger, struct arena *arena,
                               const pb_read_decisions_request *request,
                               pb_read_decisions_response *page, struct berth_error *err)
{
    /* A sealed entry seems to have no decisions, and so no view and nothing on any workload. */
    const bool seals = !request->include_views && request->workload[0] == '\0';

    return read_journal(ledger, arena, request, seals, page, err);
}

int ledger_await_entry(struct ledger *ledger, uint64_t after, int timeout_ms, bool *has_come,
                       struct berth_error *err)
{
    const redisReply *reply;

    TRY(redis_command(ledger, &reply, err,
                      "XREAD COUNT 1 BLOCK %d STREAMS " KEY_JOURNAL " %" PRIu64, timeout_ms,
                      after));
    *has_come = reply->type != REDIS_REPLY_NIL;
    return BERTH_OK;
}
