/* MCAD's shared forest. Its whole state is one value, which a commit replaces unless another has
 * done so since it was read. */
#ifndef BERTH_LEDGER_FOREST_H
#define BERTH_LEDGER_FOREST_H

#include "ledger/ledger.h"
#include "wire/forest.h"
#include "wire/service.h"

struct stored_forest {
    pb_forest_state *state; /* empty, if there has been no commit */
    uint64_t sequence;      /* of the entry that made it; or 0 */
    const char *digest;     /* of the state; or empty */
    uint64_t changes;       /* how many commits there have been */
};

int ledger_read_forest(struct ledger *ledger, struct arena *arena, struct stored_forest *out,
                       struct berth_error *err);

/* What makes a call the same call again. */
struct call_identity {
    const char *key;         /* the caller's idempotency key, or a random one */
    const char *fingerprint; /* of the request */
    int64_t remember_ms;
};

struct forest_commit {
    struct call_identity identity;
    const struct stored_forest *read;
    const pb_entry *entry;     /* NULL if the call changes nothing */
    ProtobufCBinaryData state; /* packed; entry->answer_digest is its digest */
};

/* *answer has the call's response. If the call was committed before, it is replaced by the answer
 * from then, and nothing is written. Fails with BERTH_ABORTED if the forest has changed. */
int ledger_commit_forest(struct ledger *ledger, struct arena *arena,
                         const struct forest_commit *commit, pb_forest_change **answer,
                         struct berth_error *err);

#endif
