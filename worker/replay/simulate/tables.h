/* What the tables of jobs, nodes and queues have in common. */
#ifndef BERTH_SIMULATE_TABLES_H
#define BERTH_SIMULATE_TABLES_H

#include "replay/simulate/trace.h"

#define GPU_MODEL_LABEL "nvidia.com/gpu.product"

/* A table's columns for amounts are a run of these, in this order. */
enum amount_column {
    COLUMN_GPUS,
    COLUMN_CPU,
    COLUMN_CPU_MILLI,
    COLUMN_MEMORY,
    COLUMN_MEMORY_MIB,
    COLUMN_MEMORY_GIB,
    AMOUNT_COLUMN_COUNT,
};

#define AMOUNT_HEADINGS                                                                        \
    "gpus gpu numgpu numgpus", "cpu cpus cores", "cpumilli", "memory mem", "memorymib memmib", \
        "memorygib memgib"

/* As csv_read(), and warns of the columns that are not used. */
int table_read(struct trace *trace, const char *path, const char *const *headings,
               size_t column_count, struct csv *out, struct berth_error *err);

/* `first` is the table's column for COLUMN_GPUS. What the row does not state is left alone. */
int table_read_demand(const struct cells *cells, int first, struct demand *demand,
                      struct berth_error *err);

/* Refuses a table that has none of those columns. */
int table_require_amounts(const struct csv *csv, int first, struct berth_error *err);

#endif
