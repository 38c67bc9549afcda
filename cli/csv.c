#include "csv.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

/* A spreadsheet would run a cell that starts like a formula; after an apostrophe it is text. */
static void print_cell(const char *text)
{
    const bool is_like_formula = *text != '\0' && strchr("=+-@\t\r", *text) != NULL;
    const char *quote = strpbrk(text, ",;\"\t\r\n") != NULL ? "\"" : "";

    printf("%s%s", quote, is_like_formula ? "'" : "");
    for (; *text != '\0'; text++) {
        if (*text == '"')
            putchar('"');
        putchar(*text);
    }
    fputs(quote, stdout);
}

/* A file gets the very bytes. A terminal would obey the control characters among them. */
void csv_text(const char *text)
{
    struct arena arena = {0};
    const char *printable = text_printable(&arena, text);

    print_cell(!text_equal(printable, text) && isatty(STDOUT_FILENO) ? printable : text);
    arena_free(&arena);
}

void csv_next_text(const char *text)
{
    putchar(',');
    csv_text(text);
}
