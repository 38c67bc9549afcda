/* Waiting for Redis's replicas. All of this does nothing unless the URL asks for some, and fails
 * with BERTH_UNAVAILABLE while they are lacking.
 *
 * A write cannot be taken back, and shows on the primary before any replica has it. So it is not
 * enough that writers wait: whoever hands an entry out has to wait too. */
#ifndef BERTH_LEDGER_REPLICATION_H
#define BERTH_LEDGER_REPLICATION_H

#include "ledger/ledger.h"
#include "wire/service.h"

/* Fails if too few are in touch with the primary. It does not wait, and so serves before a write.
 */
int ledger_count_replicas(struct ledger *ledger, struct berth_error *err);

/* Returns once they have all that the last command wrote or read. That command's reply is still
 * valid if this succeeds. */
int ledger_await_replicas(struct ledger *ledger, struct berth_error *err);

/* Ends the page before the first entry that they do not get in time, and fails if that leaves the
 * cursor at start, where the reading began. */
int ledger_withhold_unreplicated(struct ledger *ledger, uint64_t start,
                                 pb_read_decisions_response *page, struct berth_error *err);

#endif
