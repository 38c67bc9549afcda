/* Places in the journal that are kept by name. They are lost and rolled back with the journal, so
 * one never points past what has survived. */
#ifndef BERTH_LEDGER_CURSORS_H
#define BERTH_LEDGER_CURSORS_H

#include "ledger/ledger.h"
#include "wire/service.h"

/* *out is NULL if the name is not in use. */
int ledger_read_cursor(struct ledger *ledger, struct arena *arena, const char *name,
                       pb_cursor **out, struct berth_error *err);

int ledger_write_cursor(struct ledger *ledger, struct arena *arena, const char *name,
                        const pb_cursor *cursor, struct berth_error *err);

#endif
