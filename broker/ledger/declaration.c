#include "ledger/declaration.h"

#include <inttypes.h>

#include "base/amount.h"
#include "base/text.h"
#include "engine/engine.h"
#include "ledger/inputs.h"
#include "ledger/pieces.h"
#include "ledger/records.h"
#include "model/declaration.h"

int ledger_load_declaration(struct ledger *ledger, struct arena *arena, const struct survey *survey,
                            pb_snapshot **out, struct berth_error *err)
{
    *out = NULL;
    if (survey->declaration_digest[0] == '\0')
        return BERTH_OK;

    const int status = ledger_load_lasting_input(ledger, arena, survey->declaration_digest,
                                                 PB_DESCRIPTOR(snapshot), out, err);
    if (status != BERTH_NOT_FOUND && status != BERTH_DATA_LOSS)
        return status;

    struct survey now;
    TRY(ledger_survey(ledger, arena, &now, err));
    if (!text_equal(now.declaration_digest, survey->declaration_digest))
        return error_set(err, BERTH_ABORTED, "shared quota was declared anew at the same moment");
    return error_set(err, BERTH_DATA_LOSS,
                     "the stored declaration of shared quota is damaged: apply it again");
}

static const char *node_name(struct arena *arena, const struct queue *node)
{
    return node != NULL ? arena_printf(arena, "%c%s", node->spec->cohort ? 'c' : 'q', node->name)
                        : "";
}

/* Where it says nothing, a node keeps nothing back, and has no ceiling unless it is a root. */
static void add_limits(struct script_call *call, const struct model *model,
                       const struct queue *node)
{
    const char *name = node_name(call->arena, node);

    script_text(call, name);
    script_text(call, node_name(call->arena, node->parent));
    for (size_t at = 0; at < node->tree->cells.count; at++) {
        const struct quota *quota = &node->quotas[at];
        const struct cell cell = node->tree->cells.items[at];
        struct text field = {.arena = call->arena};

        if (node->parent != NULL && quota->kept == 0 && quota->ceiling == AMOUNT_MAX)
            continue;
        text_printf(&field, "%s%c%s%c%s", name, 0, cell_flavor_name(model, cell), 0,
                    cell_resource_name(model, cell));
        script_bytes(call, (ProtobufCBinaryData){field.length, (uint8_t *)field.bytes});
        script_text(call, arena_printf(call->arena, "%" PRId64 " %" PRId64, quota->kept,
                                       node->parent != NULL ? quota->ceiling : quota->total));
    }
}

static pb_entry *entry_for(struct arena *arena, const char *digest)
{
    pb_entry *entry = PB_NEW(arena, entry);

    entry->format_version = LEDGER_FORMAT;
    entry->engine_version = ENGINE_VERSION;
    entry->quota_change = PB_NEW(arena, quota_change);
    entry->quota_change->declaration_digest = pb_string(digest);
    return entry;
}

static int run_script(struct ledger *ledger, struct arena *arena, const pb_snapshot *declaration,
                      bool is_repair, const redisReply **reply, struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_DECLARE, .arena = arena};
    struct staged_input staged = {"", ""};
    struct model *model = NULL;

    if (declaration != NULL) {
        TRY(declaration_model(arena, declaration, &model, err));
        TRY(ledger_stage_input(ledger, arena, pb_pack(arena, &declaration->base), "", &staged,
                               err));
    }

    script_key(&call, KEY_POOLS);
    TRY(script_entry(&call, is_repair ? NULL : entry_for(arena, staged.digest), NULL, err));
    script_text(&call, staged.digest);
    script_text(&call, staged.layout);
    for (size_t i = 0; model != NULL && i < model->queues.count; i++)
        add_limits(&call, model, model->queues.items[i]);
    return script_run(ledger, &call, reply, err);
}

int ledger_declare(struct ledger *ledger, struct arena *arena, const pb_snapshot *declaration,
                   bool *changed, struct berth_error *err)
{
    const redisReply *reply;

    TRY(run_script(ledger, arena, declaration, false, &reply, err));
    *changed = reply_number(reply->element[0]) != 0;
    return BERTH_OK;
}

int ledger_repair_counters(struct ledger *ledger, struct arena *arena, uint32_t *corrected,
                           struct berth_error *err)
{
    struct survey survey;
    pb_snapshot *declaration;
    const redisReply *reply;

    TRY(ledger_survey(ledger, arena, &survey, err));
    TRY(ledger_load_declaration(ledger, arena, &survey, &declaration, err));
    TRY(run_script(ledger, arena, declaration, true, &reply, err));
    *corrected = (uint32_t)reply_number(reply->element[1]);
    return BERTH_OK;
}
