/* A table in a CSV file, however a spreadsheet has saved it: any of four delimiters, quotes, any
 * line ends, a title above the header, empty rows, and columns in any order and letter case. */
#ifndef BERTH_SIMULATE_CSV_H
#define BERTH_SIMULATE_CSV_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct csv_row {
    uint32_t line;
    size_t width;      /* with the empty cells at its end, which `count` leaves out */
    VECTOR_OF(char *); /* with no blanks around them */
};

struct csv {
    struct arena *arena;
    const char *file;
    char delimiter;
    struct csv_row header;
    VECTOR(struct csv_row) rows;
    size_t column_count;
    int *places;                  /* in a row, by column; -1 for one that the file lacks */
    VECTOR(const char *) ignored; /* the other headings */
};

/* For each column, the headings that mean it: words in lower case, which match a heading's letters
 * and digits. The best comes first. The table lives in the arena. */
int csv_read(struct arena *arena, const char *path, const char *const *headings,
             size_t column_count, struct csv *out, struct berth_error *err);

static inline bool csv_has(const struct csv *csv, int column)
{
    return csv->places[column] >= 0;
}

/* Empty if the file or the row lacks it. */
const char *csv_cell(const struct csv *csv, const struct csv_row *row, int column);

/* Sets BERTH_INVALID_ARGUMENT with `FILE:LINE: column N (HEADING): "CELL" ` and the message, and
 * yields that status. The file has the column. */
#define csv_refuse(csv, row, column, err, ...)                                                    \
    (error_format((err), BERTH_INVALID_ARGUMENT, __VA_ARGS__), csv_locate(csv, row, column, err), \
     BERTH_INVALID_ARGUMENT)
void csv_locate(const struct csv *csv, const struct csv_row *row, int column,
                struct berth_error *err);

#endif
