#include "ledger/import.h"

#include <inttypes.h>

#include "base/text.h"
#include "ledger/inputs.h"
#include "ledger/pieces.h"
#include "ledger/pools.h"
#include "ledger/records.h"
#include "wire/entry.h"

/* Scripts count in doubles. */
#define SEQUENCE_LIMIT ((uint64_t)1 << 52)

enum {
    ID_LIMIT = 256
};

struct import {
    struct ledger *ledger;
    struct arena *arena;
    const char *id;
};

/* entry is NULL in all steps but one. */
static int begin_step(const struct import *import, const char *step, const pb_entry *entry,
                      struct script_call *call, struct berth_error *err)
{
    pb_entry record;

    *call = (struct script_call){.script = SCRIPT_IMPORT, .arena = import->arena};
    call->expendable = !text_equal(step, "finish");
    script_key(call, KEY_IMPORT);
    script_key(call, KEY_POOLS);
    script_key(call, KEY_IMPORTED_POOLS);
    if (entry != NULL) {
        record = *entry;
        record.view = NULL;
    }
    TRY(script_entry(call, entry != NULL ? &record : NULL, entry != NULL ? entry->view : NULL,
                     err));
    script_text(call, step);
    script_text(call, import->id);
    return BERTH_OK;
}

static int run_step(const struct import *import, const struct script_call *call,
                    struct berth_error *err)
{
    const redisReply *is_done;

    do
        TRY(script_run(import->ledger, call, &is_done, err));
    while (reply_number(is_done) == 0);
    return BERTH_OK;
}

static int take_head(const struct import *import, const pb_export_head *head,
                     struct berth_error *err)
{
    struct script_call call;

    if (head->end == NULL || head->trimmed_through > head->end->sequence ||
        head->end->sequence > SEQUENCE_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "the export's head has impossible sequences");
    TRY(begin_step(import, "begin", NULL, &call, err));
    script_number(&call, (int64_t)head->trimmed_through);
    script_number(&call, (int64_t)head->end->sequence);
    return run_step(import, &call, err);
}

static int stage_input(const struct import *import, const pb_exported_input *input,
                       struct script_call *call, struct berth_error *err)
{
    ProtobufCBinaryData base = {0};
    ProtobufCBinaryData content;
    struct staged_input staged;

    if (input->frame.len == 0)
        return BERTH_OK;
    if (input->base_digest[0] != '\0')
        TRY(ledger_assemble_input(import->ledger, import->arena, input->base_digest, &base, err));
    TRY(blob_expand_change(import->arena, base, input->frame, &content, err));
    if (!digest_matches(input->digest, content))
        return error_set(err, BERTH_INVALID_ARGUMENT, "an input has another digest");
    TRY(ledger_stage_input(import->ledger, import->arena, content, input->base_digest, &staged,
                           err));
    script_text(call, staged.digest);
    script_text(call, staged.layout);
    return BERTH_OK;
}

static int check_entry(const pb_entry *entry, struct berth_error *err)
{
    const struct entry_inputs inputs = entry_inputs_of(entry);

    if (entry->format_version > LEDGER_FORMAT)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "it is of format %" PRIu32 ", and this berth knows format %d",
                         entry->format_version, LEDGER_FORMAT);
    if (entry->sequence > SEQUENCE_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "its sequence is impossible");
    if (entry->decisions != NULL || entry->pool_forgotten)
        TRY(pool_name_check(entry->pool, err));
    for (size_t i = 0; i < inputs.count; i++) {
        if (!digest_is_valid(inputs.digests[i]))
            return error_set(err, BERTH_INVALID_ARGUMENT, "it names an input by no digest");
    }
    return BERTH_OK;
}

static int take_entry(const struct import *import, const pb_export_record *record,
                      struct berth_error *err)
{
    const pb_entry *entry = record->entry;
    struct script_call call;

    if (entry->damage[0] != '\0') /* it will be missing here too */
        return BERTH_OK;
    TRY(check_entry(entry, err));
    TRY(begin_step(import, "add", entry, &call, err));
    script_number(&call, (int64_t)entry->sequence);
    script_text(&call, entry->pool);
    script_text(&call, entry->incarnation);
    script_number(&call, entry->committed_ms);
    script_number(&call, entry->valid_until_ms);
    for (size_t i = 0; i < record->n_inputs; i++)
        TRY(stage_input(import, record->inputs[i], &call, err));
    return run_step(import, &call, err);
}

static int take_tail(const struct import *import, const pb_export_tail *tail,
                     struct berth_error *err)
{
    struct script_call call;

    TRY(begin_step(import, "finish", NULL, &call, err));
    script_number(&call, (int64_t)tail->entries);
    script_text(&call, tail->incarnation);
    return run_step(import, &call, err);
}

static int take_record(const struct import *import, const pb_export_record *record,
                       struct berth_error *err)
{
    if (record->head != NULL)
        return take_head(import, record->head, err);
    if (record->tail != NULL)
        return take_tail(import, record->tail, err);
    if (record->entry == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "a record is empty");

    const int status = take_entry(import, record, err);
    if (status != BERTH_OK)
        error_prefix(err, "entry %" PRIu64, record->entry->sequence);
    return status;
}

static int discard(const struct import *import, struct berth_error *err)
{
    struct script_call call;

    TRY(begin_step(import, "discard", NULL, &call, err));
    return run_step(import, &call, err);
}

int ledger_import(struct ledger *ledger, struct arena *arena,
                  const pb_import_journal_request *request, struct berth_error *err)
{
    const struct import import = {ledger, arena, request->id};

    if (request->id[0] == '\0' || strlen(request->id) > ID_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "an import's id has 1 to %d bytes", ID_LIMIT);
    if (request->abandon)
        return discard(&import, err);

    for (size_t i = 0; i < request->n_records; i++) {
        const struct arena_mark mark = arena_mark(arena);

        TRY(take_record(&import, request->records[i], err));
        arena_rewind(arena, mark);
    }
    return BERTH_OK;
}

int ledger_discard_lapsed_import(struct ledger *ledger, struct arena *arena,
                                 struct berth_error *err)
{
    return discard(&(struct import){ledger, arena, ""}, err);
}
