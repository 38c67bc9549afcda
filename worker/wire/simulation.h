/* Short names for the generated types of a simulation's result. */
#ifndef BERTH_WIRE_SIMULATION_H
#define BERTH_WIRE_SIMULATION_H

#include "berth/v1/simulation.pb-c.h"
#include "wire/message.h"

typedef Berth__V1__JobMeasures pb_job_measures;
typedef Berth__V1__JobOutcome pb_job_outcome;
typedef Berth__V1__Simulation pb_simulation;
typedef Berth__V1__SimulationRun pb_simulation_run;
typedef Berth__V1__SimulationRun__NeverStartedEntry pb_simulation_run__never_started_entry;
typedef Berth__V1__Timeline pb_timeline;

#endif
