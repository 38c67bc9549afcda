/* A YAML or JSON document as a tree that remembers its lines. Aliases are resolved. */
#ifndef BERTH_DOCUMENT_VALUE_H
#define BERTH_DOCUMENT_VALUE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "document/layout.h"

enum value_kind {
    VALUE_NULL,
    VALUE_SCALAR,
    VALUE_LIST,
    VALUE_MAP,
};

/* Scalars keep their text, so that no number is rounded before its reader knows what it is. */
struct value {
    enum value_kind kind;
    bool quoted;      /* a scalar that can only be a string */
    bool mended;      /* U+FFFD stands for a NUL, or for what was not UTF-8, in its key or text */
    uint32_t line;    /* from 1; of the key, for a member of a map */
    uint32_t count;   /* of items */
    const char *key;  /* set in a member of a map; no two members have the same */
    const char *text; /* of a scalar: UTF-8 without NUL */
    struct value *items;
    const struct layout *layout; /* of a map, or NULL; it lasts as long as its file is read */
};

/* For value_member(): searches the map from the member at `first` on. */
const struct value *value_search(const struct value *map, uint32_t first, const char *key);

/* The member under key; NULL if there is none, or if map is NULL or no map. Readers mostly ask for
 * what is not there, and a layout says so at once. */
static inline const struct value *value_member(const struct value *map, const char *key)
{
    if (map == NULL)
        return NULL;

    const uint32_t first = map->layout != NULL ? map->layout->first_in[layout_bucket(key)] : 1;
    return first > 0 ? value_search(map, first - 1, key) : NULL;
}

/* The same, but a member that is null counts as absent. */
static inline const struct value *value_get(const struct value *map, const char *key)
{
    const struct value *member = value_member(map, key);

    return member != NULL && member->kind != VALUE_NULL ? member : NULL;
}

/* The member's text if it is a scalar, and otherwise "". */
const char *value_text(const struct value *map, const char *key);

/* NULL, null, "", [] or {}. */
bool value_is_empty(const struct value *value);

/* With strings and items of its own. */
struct value value_copy(struct arena *arena, const struct value *value);

/* The items alone, at an address of their own even if there are none. */
struct value *value_copy_items(struct arena *arena, const struct value *items, uint32_t count);

/* These read a scalar, quoted or not, as Kubernetes' YAML 1.1 does: `yes` is true, and `1e3`,
 * `1_000` and `0x3e8` are 1000. They return false for anything else, and for NULL. */
bool value_to_bool(const struct value *value, bool *out);
bool value_to_integer(const struct value *value, int64_t *out);

/* Parses a small text whole: *documents is a list of its documents, without the empty ones, and
 * lives in the arena. name stands for the file in messages. */
int value_parse(struct arena *arena, const char *name, const char *text, size_t size,
                const struct value **documents, struct berth_error *err);

/* Parses exactly one value of strict JSON. Of the limits in document/limits.h only the depth and
 * the file's size apply: bound the rest with the arena's limit. */
int value_parse_json(struct arena *arena, const char *name, const char *text, size_t size,
                     const struct value **value, struct berth_error *err);

#endif
