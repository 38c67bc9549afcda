#include "replica/share.h"

#include "ledger/declaration.h"
#include "ledger/shares.h"
#include "model/declaration.h"

static bool is_declared(const struct share_reading *reading, const char *queue)
{
    return names_find(&reading->declared_queues, queue) != NO_NAME;
}

static bool has_declared_queue(const struct share_reading *reading, const pb_snapshot *snapshot,
                               const pb_ledger_view *view)
{
    for (size_t i = 0; i < view->n_holds; i++) {
        if (view->holds[i]->n_usage > 0 && is_declared(reading, view->holds[i]->queue))
            return true;
    }
    return declaration_first_used(&reading->declared_queues, snapshot) != NULL;
}

/* The ledger's list is of the pool's last commit, and this snapshot may change its place in it. */
static void list_awaited(const struct cycle *cycle, const struct survey *survey, bool is_awaited,
                         pb_shared_view *shared)
{
    shared->awaited_pools = ARENA_ARRAY(cycle->arena, char *, survey->awaited.count + 1);
    if (is_awaited)
        shared->awaited_pools[shared->n_awaited_pools++] = pb_string(cycle->pool);
    VECTOR_EACH (pool, &survey->awaited) {
        if (!text_equal(*pool, cycle->pool))
            shared->awaited_pools[shared->n_awaited_pools++] = pb_string(*pool);
    }
}

int share_read(const struct cycle *cycle, const struct survey *survey,
               const struct publication *newest, const pb_snapshot *snapshot, pb_ledger_view *view,
               struct share_reading *out, struct berth_error *err)
{
    struct share_update *update = &out->update;
    pb_snapshot *declaration;

    TRY(ledger_load_declaration(cycle->ledger, cycle->arena, survey, &declaration, err));
    *out = (struct share_reading){.is_shadow = newest->shadow};
    update->quota_version = survey->quota_version;
    update->seen_change = survey->last_change;
    update->fresh_until_ms = newest->taken_at_ms + cycle->rules.stale_after_ms;
    if (declaration == NULL)
        return BERTH_OK;

    out->declared_queues = declaration_queue_names(cycle->arena, declaration);
    if (!has_declared_queue(out, snapshot, view))
        return BERTH_OK;

    struct shares shares;
    TRY(ledger_read_shares(cycle->ledger, cycle->arena, survey->now_ms, &shares, err));
    if (!newest->shadow) {
        const int64_t sound_after_ms =
            survey_lost_grants_end_ms(survey, cycle->rules.validity_ms, newest->skew_ms);

        update->standing = newest->taken_at_ms > sound_after_ms ? SHARE_SOUND : SHARE_AWAITED;
    }
    /* A claim expires, or moves on, when a pool goes stale, and nobody announces that. */
    update->recheck_ms = shares.has_claims ? shares.next_stale_ms : 0;

    view->shared = PB_NEW(cycle->arena, shared_view);
    view->shared->declaration = declaration;
    view->shared->pool = pb_string(cycle->pool);
    view->shared->stale = update->fresh_until_ms <= survey->now_ms;
    view->shared->pools = shares.items;
    view->shared->n_pools = shares.count;
    list_awaited(cycle, survey, update->standing == SHARE_AWAITED, view->shared);
    return BERTH_OK;
}

static ProtobufCBinaryData pack_claims(struct arena *arena, const pb_pool_share *share)
{
    pb_claim_sheet *sheet = PB_NEW(arena, claim_sheet);

    sheet->claims = share->claims;
    sheet->n_claims = share->n_claims;
    sheet->exhausted = share->exhausted;
    sheet->n_exhausted = share->n_exhausted;
    return pb_pack(arena, &sheet->base);
}

struct share_update share_update_of(struct arena *arena, const struct share_reading *reading,
                                    const struct engine_output *output)
{
    struct share_update update = reading->update;

    if (reading->is_shadow)
        return update;

    update.local_charges = update.shared_charges = update.rises = (struct text){.arena = arena};
    for (size_t i = 0; i < output->charge_count; i++) {
        const pb_charge *charge = output->charges[i];

        charge_to_text(is_declared(reading, charge->queue) ? &update.shared_charges
                                                           : &update.local_charges,
                       charge);
    }
    if (output->share == NULL)
        return update;

    for (size_t i = 0; i < output->rise_count; i++)
        charge_to_text(&update.rises, output->rises[i]);
    update.claims = pack_claims(arena, output->share);
    update.topic = output->awaits_release ? TOPIC_RELEASES : TOPIC_CLAIMS;
    return update;
}
