/* Gödel's two orders of units. */
#ifndef BERTH_ENGINE_PLUGINS_GODEL_UNIT_ORDER_H
#define BERTH_ENGINE_PLUGINS_GODEL_UNIT_ORDER_H

#include <stdbool.h>

#include "wire/message.h"

/* Gödel's own comparison; negative if a goes first. It is not transitive, so never sort by it. */
int unit_compare(const pb_workload *a, const pb_workload *b, bool fcfs);

#endif
