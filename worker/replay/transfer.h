/* A history to a file, and back into a ledger. */
#ifndef BERTH_REPLAY_TRANSFER_H
#define BERTH_REPLAY_TRANSFER_H

#include "replay/history.h"

struct transfer_totals {
    uint64_t entries; /* of the journal, not the checkpoint */
    uint64_t damaged; /* entries and inputs that the ledger had lost */
};

/* If trimming overtakes it, it empties the file and starts over; so it then fails on a pipe. */
int history_export(struct history *from, struct export_file *to, struct transfer_totals *totals,
                   struct berth_error *err);

/* from has passed export_file_check(), and `to` is not a file. Whole or nothing. */
int history_import(struct export_file *from, const struct history *to,
                   struct transfer_totals *totals, struct berth_error *err);

#endif
