/* Entries whose decisions stay encoded, for those who only pass them on: decoding the decisions and
 * encoding them again would be most of that work.
 *
 * A sealed entry is a pb_entry in which `decisions` is NULL. Packed, it has the same bytes as the
 * whole entry. It cannot be written as JSON. */
#ifndef BERTH_LEDGER_SEALED_ENTRY_H
#define BERTH_LEDGER_SEALED_ENTRY_H

#include "wire/service.h"

/* To decode an Entry with; and a ReadDecisionsResponse, whose entries are then sealed. */
const ProtobufCMessageDescriptor *sealed_entry_type(void);
const ProtobufCMessageDescriptor *sealed_page_type(void);

/* Fails as pb_unpack() would if a string in the decisions is not valid text. */
int sealed_entry_check(const pb_entry *entry, struct berth_error *err);

#endif
