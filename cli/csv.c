#include "csv.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* A spreadsheet would run a cell that starts like a formula; after an apostrophe it is text. */
void csv_text(const char *text)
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

void csv_next_text(const char *text)
{
    putchar(',');
    csv_text(text);
}
