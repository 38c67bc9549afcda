/* Filling an empty ledger from an export, whole or not at all: see scripts/import.lua. */
#ifndef BERTH_LEDGER_IMPORT_H
#define BERTH_LEDGER_IMPORT_H

#include "ledger/ledger.h"
#include "wire/service.h"

/* Does what ImportJournal does. */
int ledger_import(struct ledger *ledger, struct arena *arena,
                  const pb_import_journal_request *request, struct berth_error *err);

/* Frees what an importer that has died has left, if there is any. */
int ledger_discard_lapsed_import(struct ledger *ledger, struct arena *arena,
                                 struct berth_error *err);

#endif
