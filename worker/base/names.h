/* Interning: each distinct string of bytes gets a number, counted from 0 in order of arrival. */
#ifndef BERTH_BASE_NAMES_H
#define BERTH_BASE_NAMES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

#define NO_NAME UINT32_MAX

struct name {
    const char *bytes; /* a copy, with a NUL after it */
    uint32_t length;
    uint32_t hash;
};

/* Ready for use as `(struct names){.arena = arena}`. */
struct names {
    struct arena *arena;
    VECTOR(struct name) list; /* by number */
    uint32_t *slots;          /* a number plus 1, or 0 for a free slot */
    size_t slot_count;        /* a power of two, at least twice list.count */
};

/* Returns the name's number. If added is not NULL, it tells whether the name was new. */
uint32_t names_intern(struct names *names, const char *name, bool *added);
uint32_t names_intern_bytes(struct names *names, const void *bytes, size_t length, bool *added);

/* Makes room in an empty table for so many names, which saves growing step by step. */
void names_reserve(struct names *names, size_t count);

/* Returns the name's number, or NO_NAME. */
uint32_t names_find(const struct names *names, const char *name);
uint32_t names_find_bytes(const struct names *names, const void *bytes, size_t length);

/* For each number, the name's position in byte order. */
uint32_t *names_rank(const struct names *names, struct arena *arena);

static inline const char *names_text(const struct names *names, uint32_t number)
{
    return names->list.items[number].bytes;
}

#endif
