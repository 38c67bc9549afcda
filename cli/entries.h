/* Journal entries on stdout. */
#ifndef BERTH_CLI_ENTRIES_H
#define BERTH_CLI_ENTRIES_H

#include "output.h"
#include "wire/service.h"

/* One of many, flushed. A table has a heading line, then the entry's decisions. */
int output_entry(enum output_format format, const pb_entry *entry, struct berth_error *err);

void output_entry_csv_heading(void);
void output_entry_csv(const pb_entry *entry);

#endif
