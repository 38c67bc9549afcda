#include "manifest/kinds.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

static const struct api_group *const groups[] = {
    &kueue_group,
    &kubernetes_core,
    &kubernetes_node,
    &kueue_configuration,
};

/* An apiVersion is "GROUP/VERSION", or only a version for the core group. */
static const struct api_group *find_group(const char *api_version, const char **version)
{
    const char *slash = strchr(api_version, '/');
    const size_t length = slash != NULL ? (size_t)(slash - api_version) : 0;

    *version = slash != NULL ? slash + 1 : api_version;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (strlen(groups[i]->name) == length && memcmp(groups[i]->name, api_version, length) == 0)
            return groups[i];
    }
    return NULL;
}

static const struct kind *find_kind(const struct api_group *group, const char *name)
{
    for (const struct kind *kind = group->kinds; kind->name != NULL; kind++) {
        if (text_equal(kind->name, name))
            return kind;
    }
    return NULL;
}

static bool reads_version(const struct api_group *group, const char *version)
{
    const char *const *known = group->versions;

    while (*known != NULL && !text_equal(*known, version))
        known++;
    return *known != NULL;
}

/* For what is only looked at: nothing in it can be a problem. */
static const char *text_if_any(const struct value *map, const char *key)
{
    const struct value *value = value_get(map, key);

    return value != NULL ? value->text : NULL;
}

static bool is_list_kind(const char *kind)
{
    const size_t length = strlen(kind);

    return length >= strlen("List") && text_equal(kind + length - strlen("List"), "List");
}

/* Sets the object's kind, and returns its apiVersion. The API server leaves both out of the items
 * of a typed list, such as a WorkloadList. */
static const char *identify(struct object *object, const struct value *list)
{
    const struct value *root = object->root;
    const char *list_kind = text_if_any(list, "kind");
    const bool typed = list_kind != NULL && !text_equal(list_kind, "List");

    if (typed && value_get(root, "kind") == NULL)
        object->kind =
            arena_strndup(object->draft->scratch, list_kind, strlen(list_kind) - strlen("List"));
    else if (field_require(object, root, "kind"))
        object->kind = field_string(object, root, "kind");
    else
        return NULL;

    if (typed && value_get(root, "apiVersion") == NULL && text_if_any(list, "apiVersion") != NULL)
        return text_if_any(list, "apiVersion");
    if (is_list_kind(object->kind)) {
        field_list(object, root, "items", VALUE_MAP); /* if they are a list, they have been read */
        return NULL;
    }
    return field_require(object, root, "apiVersion") ? field_string(object, root, "apiVersion")
                                                     : NULL;
}

static bool read_name(struct object *object, enum scope scope)
{
    if (!field_require(object, object->root, "metadata"))
        return false;
    object->metadata = field_map(object, object->root, "metadata");
    if (!field_require(object, object->metadata, "name"))
        return false;

    const char *name = field_name(object, object->metadata, "name");
    object->name = name;
    if (scope == SCOPE_NAMESPACE) {
        const char *namespace = field_name(object, object->metadata, "namespace");

        object->namespace = *namespace != '\0' ? namespace : "default";
    }
    return *name != '\0';
}

/* A later release may add kinds, so an unknown one is refused only if it cannot be one of those. */
static void notice_unknown_kind(struct object *object, const struct api_group *group)
{
    const char *end = object->kind;
    const struct kind *meant = group->kinds;

    while (isalnum((unsigned char)*end))
        end++;
    while (meant->name != NULL && strcasecmp(meant->name, object->kind) != 0)
        meant++;
    if (meant->name != NULL)
        object_refuse(object, object->root, "kind", "is spelt %s", meant->name);
    else if (*end != '\0')
        object_refuse(object, object->root, "kind", "\"%.100s\" is no kind of %s", object->kind,
                      group->name);
    else
        object_warn(object, WARN_UNKNOWN_KIND);
}

static void skip(struct object *object, const struct api_group *group, const struct kind *kind)
{
    const struct value *metadata = value_get(object->root, "metadata");

    object->name = text_if_any(metadata, "name");
    object->namespace = text_if_any(metadata, "namespace");
    if (kind != NULL && kind->read != NULL)
        object_warn(object, WARN_UNSUPPORTED_VERSION);
    else if (kind != NULL && kind->notice != NULL)
        kind->notice(object);
    else if (kind == NULL && group != NULL && group->complete)
        notice_unknown_kind(object, group);
    else if (kind == NULL)
        kueue_notice_job(object);
}

void kinds_read(struct object *object, const struct value *list)
{
    const char *list_kind = text_if_any(list, "kind");

    if (list_kind != NULL && !is_list_kind(list_kind))
        return; /* `items` is an ordinary field of that kind */
    if (object->root->kind != VALUE_MAP) {
        object_refuse(object, object->root, NULL,
                      "expected an object with apiVersion and kind, found \"%.100s\"",
                      object->root->text);
        return;
    }

    const char *api_version = identify(object, list);
    if (api_version == NULL)
        return;

    const struct api_group *group = find_group(api_version, &object->version);
    const struct kind *kind = group != NULL ? find_kind(group, object->kind) : NULL;
    if (kind == NULL || kind->read == NULL || !reads_version(group, object->version))
        skip(object, group, kind);
    else if (read_name(object, kind->scope))
        kind->read(object);
}
