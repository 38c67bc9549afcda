/* An object's problems, warnings and definitions. fields.c has the rest of object.h. */
#include "manifest/object.h"

#include "base/text.h"

_Static_assert(WARNING_COUNT <= 64, "object.warned has a bit for each warning");

static void add_key(struct text *path, const char *key)
{
    if (strpbrk(key, "./") != NULL)
        text_printf(path, "[%.100s]", key);
    else
        text_printf(path, "%s%.100s", path->length > 0 ? "." : "", key);
}

/* field_members() sorts copies, which still share the original's key. */
static bool is_same(const struct value *a, const struct value *b)
{
    return a == b || (a->key != NULL && a->key == b->key && a->line == b->line);
}

/* Values do not know their parents, and paths are rarely needed: so they are searched for. */
static bool find_path(struct text *path, const struct value *from, const struct value *target)
{
    const size_t length = path->length;

    if (is_same(from, target))
        return true;
    for (uint32_t i = 0; i < from->count; i++) {
        if (from->kind == VALUE_MAP)
            add_key(path, from->items[i].key);
        else
            text_printf(path, "[%u]", i);
        if (find_path(path, &from->items[i], target))
            return true;
        path->length = length;
    }
    return false;
}

void object_refuse(struct object *object, const struct value *at, const char *key,
                   const char *format, ...)
{
    struct text path = {.arena = object->draft->scratch};
    struct text what = {.arena = object->draft->scratch};
    va_list arguments;

    if (!problems_wanted(&object->draft->problems))
        return;
    find_path(&path, object->root, at);
    if (key != NULL)
        add_key(&path, key);
    va_start(arguments, format);
    text_vprintf(&what, format, arguments);
    va_end(arguments);

    const struct value *member = key != NULL ? value_member(at, key) : NULL;
    const struct problem problem = {
        .place = {object->file, member != NULL ? member->line : at->line},
        .kind = object->kind,
        .namespace = object->namespace,
        .name = object->name,
        .field = path.length > 0 ? text_string(&path) : NULL,
        .what = text_string(&what),
    };
    problems_report(&object->draft->problems, &problem);
}

void object_warn(struct object *object, enum warning warning)
{
    struct text subject = {.arena = object->draft->scratch};
    const uint64_t bit = (uint64_t)1 << warning;

    if ((object->warned & bit) != 0)
        return;
    object->warned |= bit;
    text_add(&subject, object->kind);
    if (object->name != NULL && object->namespace != NULL)
        text_printf(&subject, " %s/%s", object->namespace, object->name);
    else if (object->name != NULL)
        text_printf(&subject, " %s", object->name);
    warnings_add(&object->draft->warnings, warning, text_string(&subject));
}

void object_warn_of(struct object *object, const struct value *map, const char *key,
                    enum warning warning)
{
    if (!value_is_empty(value_get(map, key)))
        object_warn(object, warning);
}

void *object_define(struct object *object, struct table *table, uint32_t number)
{
    struct entry *entry = &table->entries.items[number];

    if (entry->defined.file != NULL) {
        object_refuse(object, object->metadata, "name", "is a duplicate of the one at %s:%u",
                      entry->defined.file, entry->defined.line);
        return NULL;
    }
    entry->defined = (struct place){object->file, value_get(object->metadata, "name")->line};
    return entry->message;
}

char *object_keep(struct object *object, const char *string)
{
    return *string == '\0' ? pb_string(protobuf_c_empty_string)
                           : arena_strdup(object->draft->arena, string);
}
