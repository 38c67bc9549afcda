/* The values in a table's cells, as people and spreadsheets spell them. Each reader leaves *out
 * alone if the cell is empty or its column is absent. */
#ifndef BERTH_SIMULATE_CELLS_H
#define BERTH_SIMULATE_CELLS_H

#include "replay/simulate/csv.h"

/* Of any duration: 100 years, so that sums of times cannot overflow. */
#define LONGEST_MS (INT64_C(100) * 365 * 24 * 3600 * 1000)

struct cells {
    const struct csv *csv;
    const struct csv_row *row; /* the caller moves it on */
    char decimal_mark;         /* as the table's numbers show it; '\0' if they do not */
};

/* The columns from first_number on hold numbers. */
struct cells cells_of(const struct csv *csv, int first_number);

#define cells_refuse(cells, column, err, ...) \
    csv_refuse((cells)->csv, (cells)->row, column, err, __VA_ARGS__)

static inline bool cells_have(const struct cells *cells, int column)
{
    return *csv_cell(cells->csv, cells->row, column) != '\0';
}

int cells_text(const struct cells *cells, int column, const char **out, struct berth_error *err);

int cells_integer(const struct cells *cells, int column, int64_t least, int64_t most, int64_t *out,
                  struct berth_error *err);

/* A number of 0 or more, which may have a suffix such as `m` or `Gi`; times `scale`, rounded up. */
int cells_amount(const struct cells *cells, int column, uint32_t scale, int64_t *out,
                 struct berth_error *err);

/* Seconds, `1h30m`, `1:30:00`, or Slurm's `2-01:30:00`. */
int cells_duration_ms(const struct cells *cells, int column, int64_t *out, struct berth_error *err);

struct moment {
    int64_t ms;
    bool is_date; /* otherwise it counts from the start of the trace */
};

/* A duration, or a date in ISO order with or without a time and a zone. */
int cells_moment(const struct cells *cells, int column, struct moment *out,
                 struct berth_error *err);

#endif
