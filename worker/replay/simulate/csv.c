#include "replay/simulate/csv.h"

#include <ctype.h>

#include "base/text.h"
#include "document/source.h"

enum {
    HEADER_SEARCH_ROWS = 30,
    LIMIT_TABLE_MIB = 256,
};

struct cursor {
    const char *at;
    uint32_t line;
    char delimiter;
};

/* The file */

static int load(struct arena *arena, const char *path, const char **out, struct berth_error *err)
{
    static const char byte_order_mark[] = "\uFEFF";
    struct text text = {.arena = arena};

    TRY(source_read_file(path, LIMIT_TABLE_MIB, &text, err));
    *out = text_string(&text);
    if (strlen(*out) != text.length)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: not text in UTF-8, nor in UTF-16 with a byte-order mark; save it as "
                         "\"CSV UTF-8\"",
                         path);
    if (text_starts_with(*out, byte_order_mark))
        *out += strlen(byte_order_mark);
    return BERTH_OK;
}

/* Rows */

static char *trimmed(struct arena *arena, const char *start, const char *end)
{
    static const char no_break_space[] = "\xC2\xA0";

    while (start < end &&
           (isspace((unsigned char)*start) || text_starts_with(start, no_break_space)))
        start += isspace((unsigned char)*start) ? 1 : strlen(no_break_space);
    while (start < end && (isspace((unsigned char)end[-1]) ||
                           (end - start >= 2 && text_starts_with(end - 2, no_break_space))))
        end -= isspace((unsigned char)end[-1]) ? 1 : strlen(no_break_space);
    return arena_strndup(arena, start, (size_t)(end - start));
}

static bool ends_line(const char *at)
{
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

static const char *end_of_cell(const struct cursor *cursor, const char *from)
{
    return from + strcspn(from, (const char[]){cursor->delimiter, '\r', '\n', '\0'});
}

/* NULL if the quote is never closed. What follows it belongs to the cell, as in spreadsheets. */
static char *read_quoted(struct arena *arena, struct cursor *cursor)
{
    struct text text = {.arena = arena};
    const char *at = cursor->at + 1;

    for (; *at != '"' || at[1] == '"'; at += *at == '"' ? 2 : 1) {
        if (*at == '\0')
            return NULL;
        cursor->line += ends_line(at);
        text_add_bytes(&text, at, 1);
    }
    at++;
    cursor->at = end_of_cell(cursor, at);
    text_add_bytes(&text, at, (size_t)(cursor->at - at));

    const char *cell = text_string(&text);
    return trimmed(arena, cell, cell + text.length);
}

static char *read_cell(struct arena *arena, struct cursor *cursor)
{
    const char *start = cursor->at += strspn(cursor->at, " ");

    if (*start == '"')
        return read_quoted(arena, cursor);
    cursor->at = end_of_cell(cursor, start);
    return trimmed(arena, start, cursor->at);
}

/* Returns false at a quote that is never closed. */
static bool read_row(struct arena *arena, struct cursor *cursor, struct csv_row *row)
{
    *row = (struct csv_row){cursor->line};
    for (;; cursor->at++) {
        char *cell = read_cell(arena, cursor);

        if (cell == NULL)
            return false;
        VECTOR_PUSH(arena, row, cell);
        if (*cursor->at != cursor->delimiter)
            break;
    }
    cursor->at += *cursor->at == '\r';
    cursor->at += *cursor->at == '\n';
    cursor->line++;
    row->width = row->count;
    while (row->count > 0 && row->items[row->count - 1][0] == '\0')
        row->count--;
    return true;
}

/* The header */

static const char *letters_and_digits(struct arena *arena, const char *heading)
{
    char *word = arena_strdup(arena, heading);
    size_t length = 0;

    for (; *heading != '\0'; heading++) {
        if (isalnum((unsigned char)*heading))
            word[length++] = (char)tolower((unsigned char)*heading);
    }
    word[length] = '\0';
    return word;
}

struct meaning {
    int column; /* -1: none */
    int rank;   /* 0 for the column's best heading */
};

static struct meaning meaning_of(const struct csv *csv, const char *const *headings,
                                 const char *heading)
{
    const char *word = letters_and_digits(csv->arena, heading);

    for (size_t column = 0; column < csv->column_count; column++) {
        int rank = 0;

        for (const char *at = headings[column]; *at != '\0'; at += strspn(at, " "), rank++) {
            const size_t length = strcspn(at, " ");

            if (length == strlen(word) && text_starts_with(at, word))
                return (struct meaning){(int)column, rank};
            at += length;
        }
    }
    return (struct meaning){-1};
}

/* It is the row, and the delimiter, with the most known headings. Returns how many those are. */
static size_t find_header(struct csv *csv, const char *text, const char *const *headings,
                          struct cursor *below)
{
    size_t most = 0;

    for (const char *delimiter = ",;\t|"; *delimiter != '\0'; delimiter++) {
        struct cursor cursor = {text, 1, *delimiter};
        struct csv_row row;

        for (int seen = 0;
             seen < HEADER_SEARCH_ROWS && *cursor.at != '\0' && read_row(csv->arena, &cursor, &row);
             seen += row.count > 0) {
            size_t known = 0;

            VECTOR_EACH (heading, &row)
                known += meaning_of(csv, headings, *heading).column >= 0;
            if (known > most) {
                most = known;
                csv->header = row;
                csv->delimiter = *delimiter;
                *below = cursor;
            }
        }
    }
    return most;
}

static int place_columns(struct csv *csv, const char *const *headings, struct berth_error *err)
{
    int *ranks = ARENA_ARRAY(csv->arena, int, csv->column_count);
    bool *is_used = ARENA_ARRAY(csv->arena, bool, csv->header.count);

    csv->places = ARENA_ARRAY(csv->arena, int, csv->column_count);
    for (size_t column = 0; column < csv->column_count; column++)
        csv->places[column] = -1;

    for (size_t place = 0; place < csv->header.count; place++) {
        const struct meaning meaning = meaning_of(csv, headings, csv->header.items[place]);
        if (meaning.column < 0)
            continue;

        const int rival = csv->places[meaning.column];
        if (rival >= 0 && ranks[meaning.column] == meaning.rank)
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "%s:%u: columns %d and %zu both have the heading \"%s\"", csv->file,
                             csv->header.line, rival + 1, place + 1, csv->header.items[place]);
        if (rival >= 0 && ranks[meaning.column] < meaning.rank)
            continue;
        if (rival >= 0)
            is_used[rival] = false;
        is_used[place] = true;
        csv->places[meaning.column] = (int)place;
        ranks[meaning.column] = meaning.rank;
    }
    for (size_t place = 0; place < csv->header.count; place++) {
        if (!is_used[place] && csv->header.items[place][0] != '\0')
            VECTOR_PUSH(csv->arena, &csv->ignored, csv->header.items[place]);
    }
    return BERTH_OK;
}

/* The table */

/* Files that were joined repeat their header. */
static bool is_data(const struct csv *csv, const struct csv_row *row)
{
    bool is_header = row->count == csv->header.count;

    for (size_t i = 0; is_header && i < row->count; i++)
        is_header = text_equal(letters_and_digits(csv->arena, row->items[i]),
                               letters_and_digits(csv->arena, csv->header.items[i]));
    return row->count > 0 && !is_header;
}

static int read_rows(struct csv *csv, struct cursor *cursor, struct berth_error *err)
{
    while (*cursor->at != '\0') {
        struct csv_row row;

        if (!read_row(csv->arena, cursor, &row))
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "%s:%u: column %zu: a quote is never closed", csv->file, row.line,
                             row.count + 1);
        if (row.count > csv->header.width)
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "%s:%u: column %zu has no heading; if a cell has \"%c\" in it, put it "
                             "in quotes",
                             csv->file, row.line, row.count, csv->delimiter);
        if (is_data(csv, &row))
            VECTOR_PUSH(csv->arena, &csv->rows, row);
    }
    return BERTH_OK;
}

int csv_read(struct arena *arena, const char *path, const char *const *headings,
             size_t column_count, struct csv *out, struct berth_error *err)
{
    const char *text;
    struct cursor cursor;

    *out = (struct csv){arena, path, .column_count = column_count};
    TRY(load(arena, path, &text, err));
    if (find_header(out, text, headings, &cursor) == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: has no header: none of its first %d rows has a known heading, such "
                         "as \"%.*s\"",
                         path, HEADER_SEARCH_ROWS, (int)strcspn(headings[0], " "), headings[0]);
    TRY(place_columns(out, headings, err));
    TRY(read_rows(out, &cursor, err));
    if (out->rows.count == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: has no rows below its header", path);
    return BERTH_OK;
}

const char *csv_cell(const struct csv *csv, const struct csv_row *row, int column)
{
    const int place = csv->places[column];

    return place >= 0 && (size_t)place < row->count ? row->items[place] : "";
}

void csv_locate(const struct csv *csv, const struct csv_row *row, int column,
                struct berth_error *err)
{
    const int place = csv->places[column];
    const char *what = arena_strdup(csv->arena, err->message);

    error_format(err, BERTH_INVALID_ARGUMENT, "%s:%u: column %d (%s): \"%.100s\" %s", csv->file,
                 row->line, place + 1, csv->header.items[place],
                 text_printable(csv->arena, csv_cell(csv, row, column)), what);
}
