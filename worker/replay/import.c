#include "ledger/import.h"

#include "replay/transfer.h"

/* A call must end well within the minute after which an import lapses, though a record of a few
 * bytes may stand for a snapshot of many megabytes. */
enum {
    CALL_RECORDS = 16,
    CALL_BYTES = 4 << 20,
    CALL_TIMEOUT_MS = 120000,
};

struct importer {
    struct export_file *file;
    const struct history *target;
    struct transfer_totals *totals;
    struct token id;
    uint64_t trimmed_through;
    uint64_t end;
    bool is_over;
};

static int call(const struct importer *importer, struct arena *arena,
                pb_import_journal_request *request, struct berth_error *err)
{
    const struct history *target = importer->target;
    pb_import_journal_response *response;

    request->id = pb_string(importer->id.text);
    if (target->ledger != NULL)
        return ledger_import(target->ledger, arena, request, err);
    return rpc_call(target->broker, arena, &request->base, (struct rpc_options){CALL_TIMEOUT_MS},
                    &response, err);
}

static void take_note(struct importer *importer, const pb_export_record *record)
{
    const struct history_listener *listener = &importer->target->listener;
    const pb_entry *entry = record->entry;

    importer->is_over = record->tail != NULL;
    if (record->head != NULL) {
        importer->trimmed_through = record->head->trimmed_through;
        importer->end = record->head->end->sequence;
    }
    for (size_t i = 0; i < record->n_inputs; i++)
        importer->totals->damaged += record->inputs[i]->frame.len == 0;
    if (entry == NULL || entry->sequence <= importer->trimmed_through)
        return;

    if (entry->damage[0] != '\0')
        importer->totals->damaged++;
    else
        importer->totals->entries++;
    if (listener->advanced != NULL)
        listener->advanced(listener->context, entry->sequence - importer->trimmed_through,
                           importer->end - importer->trimmed_through);
}

static int send_some(struct importer *importer, struct arena *arena, struct berth_error *err)
{
    pb_import_journal_request *request = PB_NEW(arena, import_journal_request);
    size_t bytes = 0;

    request->records = ARENA_ARRAY(arena, pb_export_record *, CALL_RECORDS);
    while (!importer->is_over && request->n_records < CALL_RECORDS && bytes < CALL_BYTES) {
        pb_export_record *record;

        TRY(export_file_read(importer->file, arena, &record, err));
        take_note(importer, record);
        request->records[request->n_records++] = record;
        bytes += protobuf_c_message_get_packed_size(&record->base);
    }
    return call(importer, arena, request, err);
}

int history_import(struct export_file *from, const struct history *to,
                   struct transfer_totals *totals, struct berth_error *err)
{
    struct importer importer = {from, to, totals, token_random()};
    struct arena arena = {0};

    *totals = (struct transfer_totals){0};
    int status = export_file_rewind(from, err);
    while (status == BERTH_OK && !importer.is_over) {
        status = send_some(&importer, &arena, err);
        arena_free(&arena);
    }
    if (status != BERTH_OK) {
        /* If this fails too, a broker discards the rest once the import has lapsed. */
        pb_import_journal_request *request = PB_NEW(&arena, import_journal_request);
        struct berth_error ignored;

        request->abandon = true;
        call(&importer, &arena, request, &ignored);
        arena_free(&arena);
    }
    return status;
}
