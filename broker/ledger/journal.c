/* The journal is a stream whose ids are SEQUENCE-0. Its end is also kept in a key of its own, so
 * that even the loss of the newest entries shows. */
#include "ledger/journal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "ledger/blob.h"
#include "ledger/redis.h"
#include "ledger/replication.h"
#include "ledger/sealed_entry.h"
#include "ledger/survey.h"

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

/* A field that is not there reads as nil. */
static const redisReply *field_of(const redisReply *fields, const char *name)
{
    static const redisReply nil = {.type = REDIS_REPLY_NIL, .str = ""};

    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        if (text_equal(fields->element[i]->str, name))
            return fields->element[i + 1];
    }
    return &nil;
}

static size_t stored_size(const redisReply *fields)
{
    size_t size = 0;

    for (size_t i = 0; i < fields->elements; i++)
        size += fields->element[i]->len;
    return size;
}

static int unpack_record(const struct reading *reading, const redisReply *record, pb_entry **out,
                         struct berth_error *err)
{
    if (!reading->seals)
        return blob_unpack(reading->arena, PB_DESCRIPTOR(entry), reply_bytes(record), out, err);

    /* The blob's checksum vouches for the encoding, but not for the text that was put in it. */
    TRY(blob_unpack(reading->arena, sealed_entry_type(), reply_bytes(record), out, err));
    if (sealed_entry_check(*out, NULL) != BERTH_OK)
        return error_set(err, BERTH_DATA_LOSS, "it is not a %s", PB_DESCRIPTOR(entry)->name);
    return BERTH_OK;
}

static int add_entry(struct reading *reading, uint64_t sequence, const redisReply *fields,
                     struct berth_error *err)
{
    const char *wanted = reading->request->pool;
    const char *pool = field_of(fields, "pool")->str;

    reading->cursor = sequence;
    if (wanted[0] != '\0' && !text_equal(pool, wanted))
        return BERTH_OK;

    struct berth_error cause;
    pb_entry *entry;
    int status = unpack_record(reading, field_of(fields, "record"), &entry, &cause);
    if (status == BERTH_OK && !text_equal(entry->pool, pool))
        status = error_set(&cause, BERTH_DATA_LOSS, "it is filed under another pool");
    if (status == BERTH_OK && reading->request->include_views && entry->decisions != NULL)
        status = blob_unpack(reading->arena, PB_DESCRIPTOR(ledger_view),
                             reply_bytes(field_of(fields, "view")), &entry->view, &cause);
    if (status == BERTH_DATA_LOSS) {
        add_damaged(reading, sequence, arena_strdup(reading->arena, cause.message));
        return BERTH_OK;
    }
    if (status != BERTH_OK)
        return error_set(err, status, "entry %" PRIu64 ": %s", sequence, cause.message);

    entry->sequence = sequence;
    entry->incarnation = reply_text(reading->arena, field_of(fields, "incarnation"));
    entry->committed_ms = reply_number(field_of(fields, "committed_ms"));
    entry->valid_until_ms = reply_number(field_of(fields, "valid_until_ms"));
    if (!reading->request->include_views)
        entry->forest_before = NULL;
    VECTOR_PUSH(reading->arena, &reading->entries, entry);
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

static int read_batch(struct ledger *ledger, struct reading *reading, uint64_t end,
                      struct berth_error *err)
{
    const size_t most = reading->last_batch_was_small ? LARGE_BATCH : BATCH;
    const int count = (int)(room_left(reading) < most ? room_left(reading) : most);
    const redisReply *batch;

    TRY(redis_command(ledger, &batch, err,
                      "XRANGE " KEY_JOURNAL " %" PRIu64 " %" PRIu64 " COUNT %d",
                      reading->cursor + 1, end, count));
    if (batch->elements == 0)
        add_gap(reading, end);
    reading->last_batch_was_small = true;
    for (size_t i = 0; i < batch->elements && room_left(reading) > 0; i++) {
        const redisReply *item = batch->element[i];
        const uint64_t sequence = strtoull(item->element[0]->str, NULL, 10);

        if (sequence > reading->cursor + 1)
            add_gap(reading, sequence - 1);
        if (room_left(reading) > 0)
            TRY(add_entry(reading, sequence, item->element[1], err));
        reading->scanned++;
        if (stored_size(item->element[1]) > SMALL_ENTRY)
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

static int read_page(struct ledger *ledger, struct arena *arena,
                     const pb_read_decisions_request *request, bool seals,
                     pb_read_decisions_response *page, struct berth_error *err)
{
    const pb_cursor *given = request->cursor != NULL ? request->cursor : pb_cursor_at(arena, 0);
    struct reading reading = {
        .arena = arena,
        .request = request,
        .seals = seals,
        .cursor = given->sequence,
        .held_at_start = arena->held,
    };
    struct survey survey;

    TRY(survey_for(ledger, arena, given, &survey, err));

    const uint64_t connection = ledger->connection;
    const uint64_t end = survey.journal_end;
    if (is_of_another_incarnation(given, &survey))
        TRY(carry_over(ledger, &reading, page, err));

    const uint64_t start = reading.cursor;
    if (start > end)
        return error_set(err, BERTH_OUT_OF_RANGE,
                         "the cursor is at %" PRIu64 " and the journal ends at %" PRIu64
                         ": it is another journal's, or Redis has lost entries",
                         start, end);
    while (reading.cursor < end && room_left(&reading) > 0)
        TRY(read_batch(ledger, &reading, end, err));
    if (ledger->connection != connection) /* the page may be of two incarnations */
        return error_set(err, BERTH_UNAVAILABLE, "Redis at %s was away during the call",
                         ledger->url->shown);

    page->entries = reading.entries.items;
    page->n_entries = reading.entries.count;
    page->cursor = pb_cursor_in(arena, survey.incarnation, reading.cursor);
    page->end = pb_cursor_in(arena, survey.incarnation, end);
    return ledger_withhold_unreplicated(ledger, start, page, err);
}

int ledger_read_journal(struct ledger *ledger, struct arena *arena,
                        const pb_read_decisions_request *request, pb_read_decisions_response *page,
                        struct berth_error *err)
{
    return read_page(ledger, arena, request, false, page, err);
}

int ledger_read_journal_sealed(struct ledger *ledger, struct arena *arena,
                               const pb_read_decisions_request *request,
                               pb_read_decisions_response *page, struct berth_error *err)
{
    /* Only an entry that has decisions has a view, and a sealed one seems to have none. */
    return read_page(ledger, arena, request, !request->include_views, page, err);
}

int ledger_await_entry(struct ledger *ledger, uint64_t after, int timeout_ms,
                       struct berth_error *err)
{
    return redis_command(ledger, NULL, err,
                         "XREAD COUNT 1 BLOCK %d STREAMS " KEY_JOURNAL " %" PRIu64, timeout_ms,
                         after);
}
