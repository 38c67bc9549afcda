/* Entries as letters; and notices, which go to every pool's topic, since a consumer may follow only
 * its own. All functions allocate from the page's arena, under its guard. */
#ifndef BERTH_BRIDGE_LETTERS_H
#define BERTH_BRIDGE_LETTERS_H

#include "base/names.h"
#include "bridge/pages.h"

struct letter_writer {
    bool json;
    struct names pools; /* those that it has met: Redis may have lost them when a notice is due */
};

void letter_writer_meet(struct letter_writer *writer, const char *pool);

/* incarnation serves for a damaged entry, which has none. */
int letters_add_entry(struct letter_writer *writer, struct page *page, const pb_entry *entry,
                      const char *incarnation, struct berth_error *err);

/* The journal, last read at `from`, now has another incarnation. */
int letters_add_change(struct letter_writer *writer, struct page *page, struct place from,
                       const char *incarnation, uint64_t kept_through, struct berth_error *err);

/* What came after `from` cannot be read any more. */
int letters_add_gap(struct letter_writer *writer, struct page *page, struct place from,
                    const char *cause, struct berth_error *err);

#endif
