/* Reading the snapshots, policies and declarations that are stored by digest. */
#ifndef BERTH_LEDGER_INPUTS_H
#define BERTH_LEDGER_INPUTS_H

#include "ledger/blob.h"
#include "ledger/ledger.h"

/* Fails with BERTH_NOT_FOUND, or with BERTH_DATA_LOSS if what is stored has another digest. */
int ledger_get_input(struct ledger *ledger, struct arena *arena, const char *digest,
                     ProtobufCBinaryData *content, struct berth_error *err);

/* The same, decoded as by pb_unpack(). */
int ledger_load_input(struct ledger *ledger, struct arena *arena, const char *digest,
                      const ProtobufCMessageDescriptor *type, void *out, struct berth_error *err);

/* The same, for an input that is needed again and again: a policy, or a declaration. The connection
 * keeps the last few. */
int ledger_load_lasting_input(struct ledger *ledger, struct arena *arena, const char *digest,
                              const ProtobufCMessageDescriptor *type, void *out,
                              struct berth_error *err);

#endif
