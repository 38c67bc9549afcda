/* One Kubernetes object while it is being read, and typed access to its fields.
 *
 * Each field_*() function reads the member `key` of `map`. A member that is absent or null, as all
 * are if map is NULL, gives the stated default. So does one of the wrong type or value, which is
 * also reported as a problem. Strings and values live only as long as the object. */
#ifndef BERTH_MANIFEST_OBJECT_H
#define BERTH_MANIFEST_OBJECT_H

#include "base/quantity.h"
#include "document/value.h"
#include "manifest/draft.h"

struct object {
    struct draft *draft;
    const char *file;
    const struct value *root;
    const struct value *metadata; /* NULL in an object that is only noticed */
    const char *kind;
    const char *version;   /* the part of apiVersion after the group */
    const char *namespace; /* NULL for a kind that has none */
    const char *name;
    bool generated; /* it has only a generateName */

    struct problem_list *held; /* if set, its problems wait here, in the draft's index */
    struct table *table;       /* where it defines an entry, if it does */
    uint32_t number;
    uint32_t located; /* how many places in it have been asked for */
    bool refused;
    uint64_t warned; /* a bit for each enum warning */
};

/* Reports a problem with `at`, which is some value inside the object; or, if key is not NULL, with
 * that member of it, which may be absent. */
void object_refuse(struct object *object, const struct value *at, const char *key,
                   const char *format, ...) PRINTF_LIKE(4);

/* Marks the object as refused, for a problem that has been reported otherwise. */
void object_spoil(struct object *object);

/* The place of a refusal, as a problem that says nothing yet. It lives as long as the object. */
struct problem object_locate(struct object *object, const struct value *at, const char *key);

/* Likewise for the object as a whole, which is where its name is. */
struct problem object_locate_name(const struct object *object);

/* Whether it has raised no problem and no warning so far. */
static inline bool object_is_spotless(const struct object *object)
{
    return !object->refused && object->warned == 0;
}

void object_warn(struct object *object, enum warning warning);

/* detail, which may be NULL, says what is wrong with `at`. */
void object_warn_at(struct object *object, const struct value *at, enum warning warning,
                    const char *detail);

/* For a check alone: an error that is no refusal. */
void object_note(struct object *object, const struct value *at, const char *key, const char *code,
                 const char *what);

/* For a check alone: the member names an entry that the input must define. */
struct referent;
void object_refer(struct object *object, const struct value *map, const char *key,
                  const struct referent *referent, const struct table *table, uint32_t number);

/* Warns if the member is there and not empty. */
void object_warn_of(struct object *object, const struct value *map, const char *key,
                    enum warning warning);

/* Makes the object the definition of a table's entry, and returns that entry's message. If another
 * object is already, it reports that and returns NULL. */
void *object_define(struct object *object, struct table *table, uint32_t number);

/* A copy that lasts as long as the snapshot. */
char *object_keep(struct object *object, const char *string);

/* The metadata's "labels" or "annotations", which may be anything. */
const struct value *object_marks(const struct object *object, const char *which);

/* The ownerReference of its controller, or NULL. */
const struct value *object_controller(const struct object *object);

/* Default: "". */
const char *object_annotation(struct object *object, const char *key);

/* Gödel's annotation. It is read for every system's workloads, as any policy can order by it. */
int64_t object_debug_priority(struct object *object);

/* Reports a member that is absent, null, or an empty string or list. Returns whether it is given.
 */
bool field_require(struct object *object, const struct value *map, const char *key);

/* Default: NULL. */
const struct value *field_map(struct object *object, const struct value *map, const char *key);

/* A list whose items are all of one kind. Default: an empty list. */
const struct value *field_list(struct object *object, const struct value *map, const char *key,
                               enum value_kind item_kind);

/* The members of a map of scalars, sorted by key, as a list. Default: an empty list. */
const struct value *field_members(struct object *object, const struct value *map, const char *key);

/* The member with that key in what field_members() returned, or NULL. */
const struct value *members_find(const struct value *members, const char *key);

/* Default: "". */
const char *field_string(struct object *object, const struct value *map, const char *key);

/* The name of an object. Default: "". */
const char *field_name(struct object *object, const struct value *map, const char *key);

bool field_bool(struct object *object, const struct value *map, const char *key, bool otherwise);

/* At least `least`. */
int32_t field_int32(struct object *object, const struct value *map, const char *key, int32_t least,
                    int32_t otherwise);

/* Cut to whole seconds, as Kubernetes stores it, and never 0 or less. Default: 0. */
int64_t field_time_ms(struct object *object, const struct value *map, const char *key);

/* A whole number of seconds, 0 or more. Default: 0. */
int64_t field_seconds_ms(struct object *object, const struct value *map, const char *key);

/* A list of these ends with one that has no word. */
struct choice {
    const char *word;
    int meaning;
};

/* Default, also for an empty string: the meaning of the choice that ends the list. */
int field_choice(struct object *object, const struct value *map, const char *key,
                 const struct choice *choices);

/* The same for values that are at hand, and may be NULL. A quantity is 0 or more. */
const char *scalar_string(struct object *object, const struct value *value);
int32_t scalar_int32(struct object *object, const struct value *value, int32_t least,
                     int32_t otherwise);
struct quantity scalar_quantity(struct object *object, const struct value *value);

#endif
