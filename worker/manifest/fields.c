#include <stdlib.h>

#include "base/amount.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "manifest/object.h"
#include "manifest/spelling.h"

enum {
    LONGEST_NAME = 253 /* Kubernetes' own limit */
};

static const struct value empty_list = {.kind = VALUE_LIST};

static void refuse_as_not(struct object *object, const struct value *value, const char *expected)
{
    static const char *const kinds[] = {
        [VALUE_NULL] = "nothing", [VALUE_LIST] = "a list", [VALUE_MAP] = "a map"};

    if (value->kind == VALUE_SCALAR)
        object_refuse(object, value, NULL, "expected %s, found \"%.100s\"", expected, value->text);
    else
        object_refuse(object, value, NULL, "expected %s, found %s", expected, kinds[value->kind]);
}

/* False, without a problem, for NULL. */
static bool is_a(struct object *object, const struct value *value, enum value_kind kind)
{
    static const char *const kinds[] = {
        [VALUE_SCALAR] = "a string", [VALUE_LIST] = "a list", [VALUE_MAP] = "a map"};

    if (value != NULL && value->kind != kind)
        refuse_as_not(object, value, kinds[kind]);
    return value != NULL && value->kind == kind;
}

static bool is_sound(struct object *object, const struct value *value)
{
    if (value->mended)
        object_refuse(object, value, NULL, "holds a NUL, or bytes that are not UTF-8");
    return !value->mended;
}

bool field_require(struct object *object, const struct value *map, const char *key)
{
    const struct value *value = value_get(map, key);
    const bool given = value != NULL && (value->kind == VALUE_MAP || !value_is_empty(value));

    if (given || map == NULL)
        return given;

    const struct value *slip = value == NULL ? spelling_find_slip(map, key) : NULL;
    if (slip != NULL && object->draft->problems.findings != NULL) {
        spelling_warn(object, slip, key); /* one mistake is one finding */
        object_spoil(object);
    } else if (slip != NULL) {
        object_refuse(object, map, key, "is missing; is %s meant for it?", slip->key);
    } else {
        object_refuse(object, map, key, value == NULL ? "is missing" : "is empty");
    }
    return false;
}

/* Maps and lists */

const struct value *field_map(struct object *object, const struct value *map, const char *key)
{
    const struct value *value = value_get(map, key);

    return is_a(object, value, VALUE_MAP) ? value : NULL;
}

const struct value *field_list(struct object *object, const struct value *map, const char *key,
                               enum value_kind item_kind)
{
    const struct value *list = value_get(map, key);

    if (!is_a(object, list, VALUE_LIST))
        return &empty_list;
    for (uint32_t i = 0; i < list->count; i++) {
        if (!is_a(object, &list->items[i], item_kind))
            return &empty_list;
    }
    return list;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct value *)a)->key, ((const struct value *)b)->key);
}

const struct value *field_members(struct object *object, const struct value *map, const char *key)
{
    const struct value *found = field_map(object, map, key);
    if (found == NULL)
        return &empty_list;

    struct value *members = ARENA_NEW(object->draft->scratch, struct value);
    members->kind = VALUE_LIST;
    members->items = ARENA_ARRAY(object->draft->scratch, struct value, found->count);
    for (uint32_t i = 0; i < found->count; i++) {
        const struct value *member = &found->items[i];

        if (member->key[0] == '\0')
            object_refuse(object, found, NULL, "has an empty key");
        else if (member->kind != VALUE_NULL && is_sound(object, member))
            members->items[members->count++] = *member;
    }
    qsort(members->items, members->count, sizeof *members->items, compare_keys);
    return members;
}

const struct value *members_find(const struct value *members, const char *key)
{
    const struct value wanted = {.key = key};

    if (members->count == 0)
        return NULL;
    return bsearch(&wanted, members->items, members->count, sizeof wanted, compare_keys);
}

/* Scalars */

const char *scalar_string(struct object *object, const struct value *value)
{
    return is_a(object, value, VALUE_SCALAR) && is_sound(object, value) ? value->text : "";
}

struct quantity scalar_quantity(struct object *object, const struct value *value)
{
    struct quantity quantity = {0};
    int64_t units;

    if (value == NULL)
        return quantity;
    if (!value->quoted && value_to_integer(value, &units)) /* in any of YAML's spellings */
        quantity = quantity_of_units(units);
    else if (value->kind != VALUE_SCALAR || !quantity_parse(value->text, &quantity))
        refuse_as_not(object, value, "a quantity, such as 2, 500m or 1.5Gi");
    if (quantity.nanos >= 0)
        return quantity;
    refuse_as_not(object, value, "a quantity of 0 or more");
    return (struct quantity){0};
}

const char *field_string(struct object *object, const struct value *map, const char *key)
{
    return scalar_string(object, value_get(map, key));
}

/* Kubernetes is stricter still. A slash would make "namespace/name" ambiguous. */
const char *field_name(struct object *object, const struct value *map, const char *key)
{
    const char *name = field_string(object, map, key);

    if (strlen(name) > LONGEST_NAME)
        object_refuse(object, map, key, "is longer than the limit of %d bytes", LONGEST_NAME);
    else if (strchr(name, '/') != NULL)
        object_refuse(object, map, key, "\"%s\" is no name, as it has a slash", name);
    else
        return name;
    return "";
}

bool field_bool(struct object *object, const struct value *map, const char *key, bool otherwise)
{
    const struct value *value = value_get(map, key);
    bool truth = otherwise;

    if (value != NULL && !value_to_bool(value, &truth))
        refuse_as_not(object, value, "true or false");
    return truth;
}

int32_t field_int32(struct object *object, const struct value *map, const char *key, int32_t least,
                    int32_t otherwise)
{
    return scalar_int32(object, value_get(map, key), least, otherwise);
}

int32_t scalar_int32(struct object *object, const struct value *value, int32_t least,
                     int32_t otherwise)
{
    int64_t number;

    if (value == NULL)
        return otherwise;
    if (value_to_integer(value, &number) && number >= least && number <= INT32_MAX)
        return (int32_t)number;
    refuse_as_not(
        object, value,
        arena_printf(object->draft->scratch, "a whole number from %d to %d", least, INT32_MAX));
    return otherwise;
}

int64_t field_seconds_ms(struct object *object, const struct value *map, const char *key)
{
    const struct value *value = value_get(map, key);
    int64_t seconds;

    if (value == NULL)
        return 0;
    if (value_to_integer(value, &seconds) && seconds >= 0)
        return amount_multiply(seconds, 1000);
    refuse_as_not(object, value, "a whole number of seconds");
    return 0;
}

int64_t field_time_ms(struct object *object, const struct value *map, const char *key)
{
    const struct value *value = value_get(map, key);
    int64_t ms;

    if (value == NULL)
        return 0;
    if (value->kind != VALUE_SCALAR || !timestamp_parse(value->text, &ms)) {
        refuse_as_not(object, value, "a time, such as 2026-01-02T15:04:05Z");
        return 0;
    }
    return ms < 1000 ? 1 : ms - ms % 1000; /* to a snapshot, 0 means "not given" */
}

int field_choice(struct object *object, const struct value *map, const char *key,
                 const struct choice *choices)
{
    const char *word = field_string(object, map, key);
    const struct choice *choice = choices;

    while (choice->word != NULL && !text_equal(choice->word, word))
        choice++;
    if (choice->word == NULL && *word != '\0') {
        struct text words = {.arena = object->draft->scratch};

        for (const struct choice *known = choices; known->word != NULL; known++) {
            if (known != choices)
                text_add(&words, known[1].word != NULL ? ", " : " or ");
            text_add(&words, known->word);
        }
        refuse_as_not(object, value_get(map, key), text_string(&words));
    }
    return choice->meaning;
}
