/* What each pool holds of the shared quota, and its claims. Only its commits write them. */
#ifndef BERTH_LEDGER_SHARES_H
#define BERTH_LEDGER_SHARES_H

#include "base/text.h"
#include "ledger/ledger.h"
#include "wire/service.h"

struct shares {
    VECTOR_OF(pb_pool_share *); /* sorted by pool */
    int64_t next_stale_ms;      /* when the first that is fresh will not be; 0 if none is */
    bool has_claims;
};

/* now_ms tells the fresh from the stale. */
int ledger_read_shares(struct ledger *ledger, struct arena *arena, int64_t now_ms,
                       struct shares *out, struct berth_error *err);

/* Charges as the scripts read them; scripts/lib/books.lua has the form. */
void charge_to_text(struct text *text, const pb_charge *charge);
int charges_from_text(struct arena *arena, ProtobufCBinaryData text, pb_charge ***charges,
                      size_t *count, struct berth_error *err);

#endif
