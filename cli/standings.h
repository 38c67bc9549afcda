/* The columns that say where a queue with terms stands in one resource. */
#ifndef BERTH_CLI_STANDINGS_H
#define BERTH_CLI_STANDINGS_H

#include "table.h"
#include "wire/message.h"

#define STANDING_HEADINGS "RESOURCE", "ALLOCATED", "REQUESTED", "DESERVED", "FAIR SHARE", "LIMIT"

enum {
    STANDING_COLUMNS = 6
};

void standing_cells(struct table *table, const pb_resource_standing *standing);

#endif
