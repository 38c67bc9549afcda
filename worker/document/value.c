#include "document/value.h"

#include <errno.h>
#include <stdlib.h>

#include "base/quantity.h"
#include "base/text.h"

const struct value *value_search(const struct value *map, uint32_t first, const char *key)
{
    if (map->kind != VALUE_MAP)
        return NULL;
    for (uint32_t i = first; i < map->count; i++) {
        const struct value *member = &map->items[i];

        if (member->key[0] == key[0] && text_equal(member->key, key))
            return member;
    }
    return NULL;
}

const char *value_text(const struct value *map, const char *key)
{
    const struct value *value = value_get(map, key);

    return value != NULL && value->kind == VALUE_SCALAR ? value->text : "";
}

struct value value_copy(struct arena *arena, const struct value *value)
{
    struct value copy = *value;

    copy.layout = NULL;
    copy.key = value->key != NULL ? arena_strdup(arena, value->key) : NULL;
    copy.text = value->text != NULL ? arena_strdup(arena, value->text) : NULL;
    copy.items = ARENA_ARRAY(arena, struct value, value->count);
    for (uint32_t i = 0; i < value->count; i++)
        copy.items[i] = value_copy(arena, &value->items[i]);
    return copy;
}

struct value *value_copy_items(struct arena *arena, const struct value *items, uint32_t count)
{
    return count > 0 ? arena_copy(arena, items, count * sizeof *items)
                     : ARENA_NEW(arena, struct value);
}

bool value_is_empty(const struct value *value)
{
    if (value == NULL)
        return true;
    return value->kind == VALUE_SCALAR ? value->text[0] == '\0' : value->count == 0;
}

bool value_to_bool(const struct value *value, bool *out)
{
    static const char *const spellings[][2] = {
        {"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"}, {"no", "yes"},
        {"No", "Yes"},     {"NO", "YES"},     {"off", "on"},     {"Off", "On"},
        {"OFF", "ON"},     {"n", "y"},        {"N", "Y"},
    };

    if (value == NULL || value->kind != VALUE_SCALAR || strlen(value->text) > strlen("false"))
        return false;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const bool truth = text_equal(value->text, spellings[i][true]);

        if (truth || text_equal(value->text, spellings[i][false])) {
            *out = truth;
            return true;
        }
    }
    return false;
}

/* Decimal, 0x for hexadecimal or a leading 0 for octal, with underscores after the first digit. */
static bool read_bare_integer(const char *text, int64_t *out)
{
    char digits[32];
    size_t length = 0;
    char *end;

    for (; *text != '\0'; text++) {
        if (length == sizeof digits - 1)
            return false;
        if (*text != '_' || length == 0)
            digits[length++] = *text;
    }
    digits[length] = '\0';
    errno = 0;
    *out = strtoll(digits, &end, 0);
    return length > 0 && *end == '\0' && errno == 0;
}

/* Such as "12", 2.0 and 1e3. */
static bool read_whole_decimal(const char *text, int64_t *out)
{
    struct quantity quantity;

    if (text[strspn(text, "+-.0123456789eE")] != '\0' || !quantity_parse(text, &quantity))
        return false;

    /* To a quantity a last "E" means 10^18, and the largest stands for all beyond it. */
    return text[strlen(text) - 1] != 'E' && quantity_to_units(quantity, out) &&
           llabs(*out) != INT64_MAX;
}

bool value_to_integer(const struct value *value, int64_t *out)
{
    if (value == NULL || value->kind != VALUE_SCALAR)
        return false;
    return (!value->quoted && read_bare_integer(value->text, out)) ||
           read_whole_decimal(value->text, out);
}
