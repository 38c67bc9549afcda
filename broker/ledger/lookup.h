/* Finding one entry, in the journal or the checkpoint. */
#ifndef BERTH_LEDGER_LOOKUP_H
#define BERTH_LEDGER_LOOKUP_H

#include "engine/engine.h"
#include "ledger/ledger.h"
#include "wire/service.h"

/* As in an ExplainRequest. */
struct entry_query {
    const char *pool;
    uint64_t sequence;
    int64_t at_ms;
};

/* Finds an entry that has decisions, with its view. Fails as Explain does, or with
 * BERTH_DATA_LOSS. */
int ledger_find_entry(struct ledger *ledger, struct arena *arena, struct entry_query query,
                      pb_entry **out, struct berth_error *err);

/* What the engine was given for such an entry. BERTH_OUT_OF_RANGE: it was trimmed meanwhile. */
int ledger_load_entry_inputs(struct ledger *ledger, struct arena *arena, const pb_entry *entry,
                             struct engine_input *out, struct berth_error *err);

#endif
