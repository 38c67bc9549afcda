/* Calls on MCAD's shared forest, as people read them. */
#ifndef BERTH_CLI_FOREST_CHANGES_H
#define BERTH_CLI_FOREST_CHANGES_H

#include "output.h"
#include "wire/forest.h"

/* The call and its answer: a line, with one more for each victim or shortfall. */
void print_forest_change(const pb_forest_change *change);

/* In any format, as one result of many. */
int output_forest_change(enum output_format format, const pb_forest_change *change,
                         struct berth_error *err);

#endif
