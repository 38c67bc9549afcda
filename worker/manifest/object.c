/* An object's problems, warnings and definitions. fields.c has the rest of object.h. */
#include "manifest/object.h"

#include "base/golang.h"
#include "base/text.h"
#include "manifest/references.h"

enum {
    /* Each takes a search of the object. Past this, only the first problem of a sort is reported.
     */
    MOST_PATHS = 200,
    LONGEST_KEY_SHOWN = 100,
};

_Static_assert(WARNING_COUNT <= 64, "object.warned has a bit for each warning");

static void add_key(struct text *path, const char *key)
{
    const bool needs_brackets = strpbrk(key, "./") != NULL;

    if (needs_brackets || path->length > 0)
        text_add(path, needs_brackets ? "[" : ".");
    text_add_bytes(path, key, strnlen(key, LONGEST_KEY_SHOWN));
    if (needs_brackets)
        text_add(path, "]");
}

/* field_members() sorts copies, which still point where the original does. */
static bool is_same(const struct value *a, const struct value *b)
{
    return a == b || (a->key != NULL && a->kind != VALUE_NULL && a->key == b->key &&
                      a->line == b->line && a->text == b->text && a->items == b->items);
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

struct problem object_locate_name(const struct object *object)
{
    const struct value *metadata = value_get(object->root, "metadata");
    const struct value *name = value_get(metadata, object->generated ? "generateName" : "name");

    return (struct problem){
        .place = {object->file, name != NULL ? name->line : object->root->line},
        .kind = object->kind,
        .namespace = object->namespace,
        .name = object->name,
    };
}

struct problem object_locate(struct object *object, const struct value *at, const char *key)
{
    const struct value *member = key != NULL ? value_member(at, key) : NULL;
    struct problem problem = object_locate_name(object);
    struct text path = {.arena = object->draft->scratch};

    problem.place.line = member != NULL ? member->line : at->line;
    if (object->located++ >= MOST_PATHS)
        return problem;
    find_path(&path, object->root, at);
    if (key != NULL)
        add_key(&path, key);
    problem.field = path.length > 0 ? text_string(&path) : NULL;
    return problem;
}

static bool is_checked(const struct object *object)
{
    return object->draft->problems.findings != NULL;
}

static void report(struct object *object, const struct problem *problem)
{
    struct draft *draft = object->draft;

    if (object->held != NULL)
        VECTOR_PUSH(draft->index, object->held, problem_copy(draft->index, problem));
    else
        problems_report(&draft->problems, draft->scratch, problem);
}

void object_spoil(struct object *object)
{
    object->refused = true;
    if (object->table != NULL)
        object->table->entries.items[object->number].refused = true;
}

void object_refuse(struct object *object, const struct value *at, const char *key,
                   const char *format, ...)
{
    struct text what = {.arena = object->draft->scratch};
    va_list arguments;

    if (object->refused && (!is_checked(object) || object->located >= MOST_PATHS))
        return;
    object_spoil(object);
    va_start(arguments, format);
    text_vprintf(&what, format, arguments);
    va_end(arguments);

    struct problem problem = object_locate(object, at, key);
    problem.what = text_string(&what);
    report(object, &problem);
}

/* at is NULL for the object as a whole. Outside a check, an object raises each warning once. */
void object_warn_at(struct object *object, const struct value *at, enum warning warning,
                    const char *detail)
{
    const uint64_t bit = (uint64_t)1 << warning;

    if ((object->warned & bit) != 0 && (!is_checked(object) || object->located >= MOST_PATHS))
        return;
    object->warned |= bit;

    const bool needs_path = at != NULL && (detail != NULL || is_checked(object));
    struct problem problem =
        needs_path ? object_locate(object, at, NULL) : object_locate_name(object);
    problem.warning = warning;
    problem.what = detail;
    report(object, &problem);
}

void object_warn(struct object *object, enum warning warning)
{
    object_warn_at(object, NULL, warning, NULL);
}

void object_warn_of(struct object *object, const struct value *map, const char *key,
                    enum warning warning)
{
    const struct value *member = value_get(map, key);

    if (!value_is_empty(member))
        object_warn_at(object, member, warning, NULL);
}

void object_note(struct object *object, const struct value *at, const char *key, const char *code,
                 const char *what)
{
    if (!is_checked(object))
        return;

    struct problem problem = object_locate(object, at, key);
    problem.what = what;
    problems_note(&object->draft->problems, object->draft->scratch, code, &problem);
}

void object_refer(struct object *object, const struct value *map, const char *key,
                  const struct referent *referent, const struct table *table, uint32_t number)
{
    if (!is_checked(object) || value_is_empty(value_get(map, key)) ||
        table->entries.items[number].defined.file != NULL)
        return;

    const struct problem from = object_locate(object, map, key);
    references_add(object->draft, referent, table, number, &from);
}

void *object_define(struct object *object, struct table *table, uint32_t number)
{
    struct entry *entry = &table->entries.items[number];

    if (entry->defined.file != NULL) {
        object_refuse(object, object->metadata, "name", "is a duplicate of the one at %s:%u",
                      entry->defined.file, entry->defined.line);
        return NULL;
    }
    entry->defined = object_locate_name(object).place;
    entry->refused = object->refused;
    object->table = table;
    object->number = number;
    return entry->message;
}

char *object_keep(struct object *object, const char *string)
{
    return *string == '\0' ? pb_string(protobuf_c_empty_string)
                           : arena_strdup(object->draft->arena, string);
}

const struct value *object_marks(const struct object *object, const char *which)
{
    return value_get(value_get(object->root, "metadata"), which);
}

const struct value *object_controller(const struct object *object)
{
    const struct value *owners = value_get(value_get(object->root, "metadata"), "ownerReferences");
    bool controls = false;

    for (uint32_t i = 0; owners != NULL && i < owners->count; i++) {
        if (value_to_bool(value_get(&owners->items[i], "controller"), &controls) && controls)
            return &owners->items[i];
    }
    return NULL;
}

const char *object_annotation(struct object *object, const char *key)
{
    return field_string(object, field_map(object, object->metadata, "annotations"), key);
}

int64_t object_debug_priority(struct object *object)
{
    const char *key = "godel.bytedance.com/customized-priority-for-debug";
    int64_t priority = 0;

    go_parse_integer(object_annotation(object, key), &priority);
    return priority;
}
