#include "table.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum {
    COLUMN_GAP = 2
};

struct cell {
    const char *text;
    size_t width;
    enum colour colour;
};

struct table {
    struct arena *arena;
    size_t column_count;
    size_t *widths;
    VECTOR(struct cell) cells; /* row by row, the headings first */
};

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");

    return isatty(STDOUT_FILENO) && (refusal == NULL || refusal[0] == '\0');
}

static void print_in(enum colour colour, const char *text)
{
    static const char *const codes[] = {
        [COLOUR_BOLD] = "1",   [COLOUR_DIM] = "2",     [COLOUR_RED] = "31",
        [COLOUR_GREEN] = "32", [COLOUR_YELLOW] = "33", [COLOUR_CYAN] = "36",
    };

    if (colour == COLOUR_NONE)
        fputs(text, stdout);
    else
        printf("\033[%sm%s\033[0m", codes[colour], text);
}

/* One column for each character, which holds for the names that Kubernetes allows. */
static size_t width_of(const char *text)
{
    size_t width = 0;

    for (; *text != '\0'; text++)
        width += ((unsigned char)*text & 0xC0) != 0x80;
    return width;
}

struct table *table_create(struct arena *arena, const char *const *headings)
{
    struct table *table = ARENA_NEW(arena, struct table);

    table->arena = arena;
    while (headings[table->column_count] != NULL)
        table->column_count++;
    table->widths = ARENA_ARRAY(arena, size_t, table->column_count);
    for (size_t column = 0; column < table->column_count; column++)
        table_cell(table, COLOUR_BOLD, "%s", headings[column]);
    return table;
}

void table_cell(struct table *table, enum colour colour, const char *format, ...)
{
    struct text raw = {.arena = table->arena};
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);

    const char *text = text_printable(table->arena, text_string(&raw));
    const struct cell cell = {text, width_of(text), colour};
    size_t *column_width = &table->widths[table->cells.count % table->column_count];
    if (cell.width > *column_width)
        *column_width = cell.width;
    VECTOR_PUSH(table->arena, &table->cells, cell);
}

void table_print(const struct table *table)
{
    const bool coloured = wants_colour();
    size_t padding = 0; /* owed, and paid only before more text: no line ends in blanks */

    for (size_t i = 0; i < table->cells.count; i++) {
        const struct cell *cell = &table->cells.items[i];
        const size_t column = i % table->column_count;

        if (cell->width > 0) {
            printf("%*s", (int)padding, "");
            print_in(coloured ? cell->colour : COLOUR_NONE, cell->text);
            padding = 0;
        }
        padding += table->widths[column] - cell->width + COLUMN_GAP;
        if (column + 1 == table->column_count) {
            putchar('\n');
            padding = 0;
        }
    }
}

void print_line(enum colour colour, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;

    va_start(arguments, format);
    const char *line = text_printable_format(&arena, format, arguments);
    va_end(arguments);
    print_in(wants_colour() ? colour : COLOUR_NONE, line);
    putchar('\n');
    arena_free(&arena);
}

void print_heading(const char *heading)
{
    putchar('\n');
    print_line(COLOUR_BOLD, "%s", heading);
}
