#include "ledger/shares.h"

#include <inttypes.h>
#include <stdlib.h>

#include "ledger/batch.h"

enum {
    WORDS_IN_A_CHARGE = 5
};

/* No name has a NUL in it, so NULs keep the words apart. */
void charge_to_text(struct text *text, const pb_charge *charge)
{
    text_printf(text, "%s%c%s%c%s%c%" PRId64 "%c%" PRId64 "%c", charge->queue, 0, charge->flavor, 0,
                charge->resource, 0, charge->used, 0, charge->planned, 0);
}

int charges_from_text(struct arena *arena, ProtobufCBinaryData text, pb_charge ***charges,
                      size_t *count, struct berth_error *err)
{
    char *at = arena_copy(arena, text.data, text.len);
    size_t left = text.len;
    VECTOR(pb_charge *) list = {0};

    while (left > 0) {
        char *words[WORDS_IN_A_CHARGE];

        for (size_t i = 0; i < WORDS_IN_A_CHARGE; i++) {
            const size_t length = strnlen(at, left);

            if (length == left)
                return error_set(err, BERTH_DATA_LOSS, "its stored charges are cut short");
            words[i] = at;
            at += length + 1;
            left -= length + 1;
        }

        pb_charge *charge = PB_NEW(arena, charge);
        charge->queue = words[0];
        charge->flavor = words[1];
        charge->resource = words[2];
        charge->used = strtoll(words[3], NULL, 10);
        charge->planned = strtoll(words[4], NULL, 10);
        VECTOR_PUSH(arena, &list, charge);
    }
    *charges = list.items;
    *count = list.count;
    return BERTH_OK;
}

/* value is "FRESH_UNTIL_MS CHARGES". */
static int read_share(struct arena *arena, const redisReply *value, int64_t now_ms,
                      pb_pool_share *share, struct shares *shares, struct berth_error *err)
{
    char *space;
    const int64_t fresh_until_ms = strtoll(value->str, &space, 10);

    if (*space != ' ')
        return error_set(err, BERTH_DATA_LOSS, "its stored charges are damaged");
    share->stale = fresh_until_ms <= now_ms;
    if (!share->stale && (shares->next_stale_ms == 0 || fresh_until_ms < shares->next_stale_ms))
        shares->next_stale_ms = fresh_until_ms;

    const size_t start = (size_t)(space + 1 - value->str);
    return charges_from_text(arena, (ProtobufCBinaryData){value->len - start, (uint8_t *)space + 1},
                             &share->charges, &share->n_charges, err);
}

static int compare_shares(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(pb_pool_share *const *)left)->pool, (*(pb_pool_share *const *)right)->pool);
}

static int read_claims(struct arena *arena, const redisReply *value, pb_pool_share *share,
                       struct berth_error *err)
{
    pb_claim_sheet *sheet;

    if (pb_unpack(arena, PB_DESCRIPTOR(claim_sheet), value->str, value->len, &sheet, NULL) !=
        BERTH_OK)
        return error_set(err, BERTH_DATA_LOSS, "the stored claims of pool %s are damaged",
                         share->pool);
    share->claims = sheet->claims;
    share->n_claims = sheet->n_claims;
    share->exhausted = sheet->exhausted;
    share->n_exhausted = sheet->n_exhausted;
    return BERTH_OK;
}

int ledger_read_shares(struct ledger *ledger, struct arena *arena, int64_t now_ms,
                       struct shares *out, struct berth_error *err)
{
    struct batch batch = batch_begin(ledger, arena);

    batch_add(&batch, "HGETALL " KEY_SHARES);
    batch_add(&batch, "HGETALL " KEY_CLAIMS);
    TRY(batch_run(&batch, err));

    const redisReply *pairs = batch_take(&batch);
    *out = (struct shares){0};
    for (size_t i = 0; i + 1 < pairs->elements; i += 2) {
        pb_pool_share *share = PB_NEW(arena, pool_share);

        share->pool = reply_text(arena, pairs->element[i]);
        if (read_share(arena, pairs->element[i + 1], now_ms, share, out, err) != BERTH_OK) {
            error_prefix(err, "pool %s", share->pool);
            return BERTH_DATA_LOSS;
        }
        VECTOR_PUSH(arena, out, share);
    }
    VECTOR_SORT(out, compare_shares, NULL);

    pairs = batch_take(&batch);
    out->has_claims = pairs->elements > 0;
    for (size_t i = 0; i + 1 < pairs->elements; i += 2) {
        VECTOR_EACH (share, out) {
            if (text_equal((*share)->pool, pairs->element[i]->str))
                TRY(read_claims(arena, pairs->element[i + 1], *share, err));
        }
    }
    return BERTH_OK;
}
