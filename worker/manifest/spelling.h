/* Misspelt and unknown keys. Kubernetes drops or refuses these, so what they say has no effect.
 * A list of words is one string, with a space between each two. It is known by its address, so it
 * must be a constant. */
#ifndef BERTH_MANIFEST_SPELLING_H
#define BERTH_MANIFEST_SPELLING_H

#include "base/text.h"
#include "manifest/object.h"

/* How many letters are added, dropped, changed or swapped, whatever their case; SPELLING_FAR if
 * there are too many for a slip of the hand. */
#define SPELLING_FAR UINT32_MAX
uint32_t spelling_distance(const char *written, const char *meant);

/* The member of map, which may be NULL, whose key looks like a slip for `key`; or NULL. */
const struct value *spelling_find_slip(const struct value *map, const char *key);

/* Warns of the member, as a slip for `meant`. */
void spelling_warn(struct object *object, const struct value *member, const char *meant);

/* Warns of each key of map, which may be NULL, that is not one of the words. */
void spelling_check(struct object *object, const struct value *map, const char *words);

/* The same where the map may have other keys too: it warns only of slips. */
void spelling_check_some(struct object *object, const struct value *map, const char *words);

#endif
