/* Reading the journal. Only scripts write to it: see scripts/lib/journal.lua. */
#ifndef BERTH_LEDGER_JOURNAL_H
#define BERTH_LEDGER_JOURNAL_H

#include "ledger/ledger.h"
#include "wire/service.h"

/* The sequence of the newest entry; 0 if there is none. */
int ledger_journal_end(struct ledger *ledger, uint64_t *sequence, struct berth_error *err);

/* Fills the page's entries and cursors as ReadDecisions does, without waiting. An entry that is
 * missing or unreadable is no failure: it comes with its `damage` set, so that no reader passes it
 * unawares and none is stuck behind it. */
int ledger_read_journal(struct ledger *ledger, struct arena *arena,
                        const pb_read_decisions_request *request, pb_read_decisions_response *page,
                        struct berth_error *err);

/* The same, for a page that will only be packed: its entries are those of sealed_entry.h. */
int ledger_read_journal_sealed(struct ledger *ledger, struct arena *arena,
                               const pb_read_decisions_request *request,
                               pb_read_decisions_response *page, struct berth_error *err);

/* Returns once there is an entry after this sequence, or after timeout_ms, which is under 5 s. */
int ledger_await_entry(struct ledger *ledger, uint64_t after, int timeout_ms, bool *has_come,
                       struct berth_error *err);

#endif
