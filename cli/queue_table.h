/* Quota trees, drawn with a bar for each resource. */
#ifndef BERTH_CLI_QUEUE_TABLE_H
#define BERTH_CLI_QUEUE_TABLE_H

#include "wire/explain.h"

/* The report's nodes, of which there is at least one. */
void print_queue_table(struct arena *arena, const pb_queue_report *report);

#endif
