#include <unistd.h>

#include "base/text.h"
#include "replay/transfer.h"

enum {
    ATTEMPT_LIMIT = 10
};

struct exporter {
    struct history *history;
    struct export_file *file;
    struct transfer_totals *totals;
    struct last_inputs lasts;
    uint64_t sound_entries;
    int attempts;
};

static int start_over(struct exporter *exporter, struct berth_error *err)
{
    struct export_file *file = exporter->file;

    if (exporter->attempts > ATTEMPT_LIMIT ||
        exporter->history->trimmed_through > exporter->history->end)
        return error_set(err, BERTH_ABORTED,
                         "the journal is trimmed faster than it can be exported");
    if (fseeko(file->stream, 0, SEEK_SET) != 0 || ftruncate(fileno(file->stream), 0) != 0)
        return error_set(err, BERTH_ABORTED,
                         "the journal was trimmed meanwhile, and %s cannot be begun anew: "
                         "export to a file",
                         file->name);
    *file = (struct export_file){file->stream, file->name};
    *exporter->totals = (struct transfer_totals){0};
    exporter->sound_entries = 0;
    last_inputs_free(&exporter->lasts);
    return BERTH_OK;
}

static int write_head(void *context, struct berth_error *err)
{
    struct exporter *exporter = context;
    const struct history *history = exporter->history;

    if (++exporter->attempts > 1)
        TRY(start_over(exporter, err));

    struct arena arena = {0};
    pb_export_record *record = PB_NEW(&arena, export_record);
    record->head = PB_NEW(&arena, export_head);
    record->head->version = pb_string(BERTH_VERSION);
    record->head->trimmed_through = history->trimmed_through;
    record->head->end = pb_cursor_in(&arena, history->incarnation.text, history->end);

    const int status = export_file_write(exporter->file, &arena, record, err);
    arena_free(&arena);
    return status;
}

/* Fills in the frame and the base of an input that has its digest. */
static int describe_input(struct exporter *exporter, struct arena *arena, const pb_entry *entry,
                          struct last_input *last, pb_exported_input *input,
                          struct berth_error *err)
{
    const struct arena_mark mark = arena_mark(arena);
    struct arena own = {0};
    ProtobufCBinaryData content;

    const int status =
        history_get_input(exporter->history, arena, entry, input->digest, &content, err);
    if (status == BERTH_DATA_LOSS) {
        exporter->totals->damaged++;
        last_input_replace(last, "", (ProtobufCBinaryData){0}, &own);
        return BERTH_OK;
    }
    TRY(status);
    content.data = arena_copy(&own, content.data, content.len);
    arena_rewind(arena, mark);

    input->base_digest = arena_strdup(arena, last->digest.text);
    const int compressed = blob_compress_change(arena, last->content, content, &input->frame, err);
    last_input_replace(last, input->digest, content, &own);
    return compressed;
}

static int write_entry_in(struct exporter *exporter, struct arena *arena, const pb_entry *entry,
                          struct berth_error *err)
{
    const struct entry_inputs named = entry_inputs_of(entry);
    struct last_input *lasts = last_inputs_for(&exporter->lasts, entry);
    pb_export_record *record = PB_NEW(arena, export_record);

    record->entry = arena_copy(arena, entry, sizeof *entry);
    record->inputs = ARENA_ARRAY(arena, pb_exported_input *, named.count);
    for (size_t i = 0; i < named.count; i++) {
        if (text_equal(named.digests[i], lasts[i].digest.text))
            continue;

        pb_exported_input *input = PB_NEW(arena, exported_input);
        input->digest = pb_string(named.digests[i]);
        TRY(describe_input(exporter, arena, entry, &lasts[i], input, err));
        record->inputs[record->n_inputs++] = input;
    }
    return export_file_write(exporter->file, arena, record, err);
}

static int write_entry(void *context, const pb_entry *entry, struct berth_error *err)
{
    struct exporter *exporter = context;
    struct arena arena = {0};
    const int status = write_entry_in(exporter, &arena, entry, err);

    arena_free(&arena);
    if (entry->damage[0] != '\0') {
        exporter->totals->damaged++;
    } else {
        exporter->sound_entries++;
        exporter->totals->entries += entry->sequence > exporter->history->trimmed_through;
    }
    return status;
}

static int write_tail(struct exporter *exporter, struct berth_error *err)
{
    struct arena arena = {0};
    pb_export_record *record = PB_NEW(&arena, export_record);

    record->tail = PB_NEW(&arena, export_tail);
    record->tail->entries = exporter->sound_entries;
    record->tail->incarnation = exporter->history->incarnation.text;

    const int status = export_file_write(exporter->file, &arena, record, err);
    arena_free(&arena);
    return status;
}

int history_export(struct history *from, struct export_file *to, struct transfer_totals *totals,
                   struct berth_error *err)
{
    struct exporter exporter = {from, to, totals};
    const struct history_follower follower = {
        .pool = "",
        .begin = write_head,
        .visit = write_entry,
        .context = &exporter,
    };

    *totals = (struct transfer_totals){0};
    const int status = history_follow(from, &follower, err);
    last_inputs_free(&exporter.lasts);
    TRY(status);
    return write_tail(&exporter, err);
}
