/* A YAML or JSON document as a tree that remembers its lines. Aliases are resolved. */
#ifndef BERTH_DOCUMENT_VALUE_H
#define BERTH_DOCUMENT_VALUE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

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
    uint32_t line;    /* from 1; of the key, for a member of a map */
    uint32_t count;   /* of items */
    const char *key;  /* set in a member of a map; no two members have the same */
    const char *text; /* of a scalar: UTF-8 without NUL */
    struct value *items;
};

/* The member under key; NULL if there is none, if it is null, or if map is NULL or no map. */
const struct value *value_get(const struct value *map, const char *key);

/* Parses a small text whole: *documents is a list of its documents, without the empty ones, and
 * lives in the arena. name stands for the file in messages. */
int value_parse(struct arena *arena, const char *name, const char *text, size_t size,
                const struct value **documents, struct berth_error *err);

#endif
