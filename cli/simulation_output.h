/* A simulation's result for people and spreadsheets, on stdout. Each is in the file of its name. */
#ifndef BERTH_CLI_SIMULATION_OUTPUT_H
#define BERTH_CLI_SIMULATION_OUTPUT_H

#include "wire/simulation.h"

/* Several tables; among them one of jobs, if the result lists those. */
void simulation_tables(struct arena *arena, const pb_simulation *simulation);

/* One table: of jobs if the result lists those, and otherwise of measures. */
void simulation_csv(const pb_simulation *simulation);

/* HTML that needs no other file. */
int simulation_page(const pb_simulation *simulation, struct berth_error *err);

#endif
