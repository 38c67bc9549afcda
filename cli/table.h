/* Aligned tables on stdout: in colour on a terminal, unless NO_COLOR is set. Every cell is made
 * printable, so it may hold users' text. */
#ifndef BERTH_CLI_TABLE_H
#define BERTH_CLI_TABLE_H

#include "base/vector.h"

enum colour {
    COLOUR_NONE,
    COLOUR_BOLD,
    COLOUR_DIM,
    COLOUR_RED,
    COLOUR_GREEN,
    COLOUR_YELLOW,
    COLOUR_CYAN,
};

struct table;

/* headings ends with NULL, and sets the number of columns. The table lives in the arena. */
struct table *table_create(struct arena *arena, const char *const *headings);

/* Adds the next cell; after a row's last, a new row begins. */
void table_cell(struct table *table, enum colour colour, const char *format, ...) PRINTF_LIKE(3);

void table_print(const struct table *table);

/* Text outside a table, with the same colours and the same care; then a newline. */
void print_line(enum colour colour, const char *format, ...) PRINTF_LIKE(2);

/* In bold, after an empty line. */
void print_heading(const char *heading);

#endif
