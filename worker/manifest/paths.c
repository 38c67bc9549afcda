#include "manifest/paths.h"

#include "base/text.h"
#include "manifest/spelling.h"

/* Where a path ends. */
struct member {
    const struct value *map; /* NULL if the way there is absent */
    const char *key;
};

/* Follows a key such as "replicatedJobs[2]". */
static const struct value *step_into(struct object *object, const struct value *map, char *key)
{
    char *bracket = strchr(key, '[');
    if (bracket == NULL)
        return field_map(object, map, key);

    *bracket = '\0';
    const struct value *list = field_list(object, map, key, VALUE_MAP);
    const unsigned long position = strtoul(bracket + 1, NULL, 10);
    return position < list->count ? &list->items[position] : NULL;
}

static void look_for_slip(struct object *object, const struct value *map, const char *key)
{
    const struct value *slip = value_member(map, key) == NULL ? spelling_find_slip(map, key) : NULL;

    if (slip != NULL)
        spelling_warn(object, slip, key);
}

static struct member follow(struct object *object, const struct value *from, const char *path)
{
    if (from == NULL || path == NULL)
        return (struct member){NULL, ""};

    char *rest = arena_strdup(object->draft->scratch, path);
    for (;;) {
        char *key = strsep(&rest, ".");

        look_for_slip(object, from, key);
        if (rest == NULL)
            return (struct member){from, key};
        from = step_into(object, from, key);
    }
}

const struct value *path_value(struct object *object, const struct value *from, const char *path)
{
    const struct member member = follow(object, from, path);

    return value_get(member.map, member.key);
}

const struct value *path_map(struct object *object, const struct value *from, const char *path)
{
    if (path != NULL && *path == '\0')
        return from;

    const struct member member = follow(object, from, path);
    return step_into(object, member.map, arena_strdup(object->draft->scratch, member.key));
}

const struct value *path_maps(struct object *object, const struct value *from, const char *path)
{
    const struct member member = follow(object, from, path);

    return field_list(object, member.map, member.key, VALUE_MAP);
}

const char *path_string(struct object *object, const struct value *from, const char *path)
{
    return scalar_string(object, path_value(object, from, path));
}

int32_t path_count(struct object *object, const struct value *from, const char *path,
                   int32_t otherwise)
{
    const struct member member = follow(object, from, path);

    return field_int32(object, member.map, member.key, 0, otherwise);
}
