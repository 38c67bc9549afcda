#include "replay/simulate/cells.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/amount.h"
#include "base/golang.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/timestamp.h"

#define DIGITS "0123456789"

static const char *text_at(const struct cells *cells, int column)
{
    return csv_cell(cells->csv, cells->row, column);
}

/* Numbers. "1,234" and "1.234" each have two readings, and the table's other numbers must choose.
 */

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

static const char *past_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

/* Whether the mark separates thousands as it should, up to the other mark or the end. */
static bool is_grouped_by(const char *text, char mark)
{
    const char *at = past_sign(text);
    const size_t first = strspn(at, DIGITS);

    if (first == 0 || first > 3 || *at == '0' || at[first] != mark)
        return false;
    for (at += first; *at == mark; at += 4) {
        if (strspn(at + 1, DIGITS) != 3)
            return false;
    }
    return *at != 'e' && *at != 'E';
}

/* '\0' if it has no mark, or could be read both ways. */
static char decimal_mark_in(const char *text)
{
    const char *digits = past_sign(text);
    const char *first = digits + strspn(digits, DIGITS);

    if (*first != '.' && *first != ',')
        return '\0';
    if (!is_grouped_by(text, *first))
        return *first;
    if (strpbrk(first + 1, ".,") != NULL)
        return other_mark(*first);
    return '\0';
}

struct cells cells_of(const struct csv *csv, int first_number)
{
    bool shows_point = false;
    bool shows_comma = false;

    VECTOR_EACH (row, &csv->rows) {
        for (int column = first_number; column < (int)csv->column_count; column++) {
            const char mark = decimal_mark_in(csv_cell(csv, row, column));

            shows_point |= mark == '.';
            shows_comma |= mark == ',';
        }
    }
    if (shows_point == shows_comma)
        return (struct cells){csv};
    return (struct cells){csv, .decimal_mark = shows_point ? '.' : ','};
}

/* The length of a blank or an apostrophe, as they stand between thousands or before a unit. */
static size_t spacer_at(const char *text)
{
    static const char *const spacers[] = {" ", "'", "\u00A0", "\u202F", "\u2019"};

    for (size_t i = 0; i < COUNT_OF(spacers); i++) {
        if (text_starts_with(text, spacers[i]))
            return strlen(spacers[i]);
    }
    return 0;
}

/* The cell with a decimal point, and nothing between thousands. */
static int plain_spelling(const struct cells *cells, int column, char **out,
                          struct berth_error *err)
{
    const char *text = text_at(cells, column);
    char mark = decimal_mark_in(text);

    if (mark == '\0')
        mark = cells->decimal_mark;
    if (mark == '\0' &&
        (is_grouped_by(text, ',') || (is_grouped_by(text, '.') && cells->csv->delimiter == ';')))
        return cells_refuse(cells, column, err,
                            "may have thousands or decimals, and no other number tells which; "
                            "save it with no separator of thousands, or with a fourth decimal");

    const bool has_groups = mark != '\0' && is_grouped_by(text, other_mark(mark));
    char *plain = *out = arena_strdup(cells->csv->arena, text);
    for (const char *at = text; *at != '\0';) {
        const size_t spacer = spacer_at(at);
        const size_t digits_after = strspn(at + spacer, DIGITS);

        if (spacer > 0 && (digits_after == 0 || digits_after == 3)) {
            at += spacer;
            continue;
        }
        if (!has_groups || *at != other_mark(mark))
            *plain++ = (char)(*at == ',' ? '.' : *at);
        at++;
    }
    *plain = '\0';
    return BERTH_OK;
}

/* Kubernetes writes "16Gi" and "16G" where people write "16 GiB" and "16 GB". */
static bool parse_number(char *plain, struct quantity *out)
{
    const size_t length = strlen(plain);

    if (length > 0 && plain[length - 1] == 'B')
        plain[length - 1] = '\0';
    return strpbrk(plain, DIGITS) != NULL && quantity_parse(plain, out);
}

static int64_t rounded_up(struct quantity number, uint32_t scale)
{
    return quantity_to_amount(quantity_multiply(number, scale), "");
}

int cells_text(const struct cells *cells, int column, const char **out, struct berth_error *err)
{
    const char *text = text_at(cells, column);

    if (utf8_valid_prefix(text, strlen(text)) != strlen(text))
        return cells_refuse(cells, column, err, "is not UTF-8; save the file as \"CSV UTF-8\"");
    if (*text != '\0')
        *out = text;
    return BERTH_OK;
}

int cells_integer(const struct cells *cells, int column, int64_t least, int64_t most, int64_t *out,
                  struct berth_error *err)
{
    struct quantity number;
    char *plain;

    if (!cells_have(cells, column))
        return BERTH_OK;
    TRY(plain_spelling(cells, column, &plain, err));
    if (!parse_number(plain, &number) || !quantity_to_units(number, out) || *out < least ||
        *out > most)
        return cells_refuse(cells, column, err,
                            "is not a whole number from %" PRId64 " to %" PRId64, least, most);
    return BERTH_OK;
}

int cells_amount(const struct cells *cells, int column, uint32_t scale, int64_t *out,
                 struct berth_error *err)
{
    struct quantity number;
    char *plain;

    if (!cells_have(cells, column))
        return BERTH_OK;
    TRY(plain_spelling(cells, column, &plain, err));
    if (!parse_number(plain, &number) || number.nanos < 0)
        return cells_refuse(cells, column, err, "is not a number of 0 or more");
    *out = rounded_up(number, scale);
    return BERTH_OK;
}

/* Times */

/* [DAYS-]HOURS:MINUTES:SECONDS. With two parts it could be hours or minutes, so that is refused. */
static bool parse_clock(const char *text, int64_t *ms)
{
    static const struct {
        char end;
        int64_t seconds;
    } parts[] = {{'-', 86400}, {':', 3600}, {':', 60}, {'\0', 1}};
    int64_t seconds = 0;

    for (size_t i = strchr(text, '-') != NULL ? 0 : 1; i < COUNT_OF(parts); i++) {
        const size_t digits = strspn(text, DIGITS);

        if (digits == 0 || digits > 9 || text[digits] != parts[i].end)
            return false;
        seconds += strtoll(text, NULL, 10) * parts[i].seconds;
        text += digits + 1;
    }
    *ms = seconds * 1000;
    return true;
}

/* Go's spelling comes first, as there "90m" is minutes, and no thousandths. */
static bool parse_duration(char *plain, int64_t *ms)
{
    struct quantity seconds;

    if (go_parse_duration_ms(plain, ms) || parse_clock(plain, ms))
        return true;
    if (*plain == '\0' || !isdigit((unsigned char)plain[strlen(plain) - 1]) ||
        !parse_number(plain, &seconds) || seconds.nanos < 0)
        return false;
    *ms = rounded_up(seconds, 1000);
    return true;
}

static int read_duration(const struct cells *cells, int column, const char *expected, int64_t *out,
                         struct berth_error *err)
{
    char *plain;

    TRY(plain_spelling(cells, column, &plain, err));
    if (!parse_duration(plain, out) || *out < 0)
        return cells_refuse(cells, column, err, "is not %s", expected);
    if (*out > LONGEST_MS)
        return cells_refuse(cells, column, err,
                            "is more than 100 years; a plain number means seconds");
    return BERTH_OK;
}

int cells_duration_ms(const struct cells *cells, int column, int64_t *out, struct berth_error *err)
{
    if (!cells_have(cells, column))
        return BERTH_OK;
    return read_duration(cells, column, "a duration such as 5400, 1h30m or 1:30:00", out, err);
}

static bool parse_date(struct arena *arena, const char *text, int64_t *ms)
{
    static const char *const completions[] = {"", "Z", ":00Z", "T00:00:00Z"};

    for (size_t i = 0; i < COUNT_OF(completions); i++) {
        if (timestamp_parse(arena_printf(arena, "%s%s", text, completions[i]), ms))
            return *ms > 0;
    }
    return false;
}

int cells_moment(const struct cells *cells, int column, struct moment *out, struct berth_error *err)
{
    const char *text = text_at(cells, column);

    if (*text == '\0')
        return BERTH_OK;
    out->is_date = strchr(text, '-') != NULL && parse_date(cells->csv->arena, text, &out->ms);
    if (out->is_date)
        return BERTH_OK;
    return read_duration(cells, column,
                         "a time: write seconds from the start, or a date with the year first, "
                         "such as 2026-01-02 15:04:05",
                         &out->ms, err);
}
