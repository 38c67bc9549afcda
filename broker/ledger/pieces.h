/* How an input is cut into pieces, so that a cluster's successive snapshots share most of them.
 * Pieces are written outside any script, so that a large input never holds Redis up. */
#ifndef BERTH_LEDGER_PIECES_H
#define BERTH_LEDGER_PIECES_H

#include "ledger/blob.h"
#include "ledger/ledger.h"

/* Its pieces are in Redis, and expire unless a script takes it over: see scripts/lib/inputs.lua. */
struct staged_input {
    const char *digest;
    const char *layout;
};

/* forerunner is the digest of a stored input that may be much like this one, or empty. If that one
 * is gone or damaged, this one is stored whole. */
int ledger_stage_input(struct ledger *ledger, struct arena *arena, ProtobufCBinaryData content,
                       const char *forerunner, struct staged_input *out, struct berth_error *err);

/* Puts an input together, without checking its digest. Fails with BERTH_NOT_FOUND or
 * BERTH_DATA_LOSS. */
int ledger_assemble_input(struct ledger *ledger, struct arena *arena, const char *digest,
                          ProtobufCBinaryData *content, struct berth_error *err);

#endif
