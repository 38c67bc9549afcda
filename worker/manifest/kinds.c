#include "manifest/kinds.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "manifest/jobs/jobs.h"
#include "manifest/kubernetes/fingerprint.h"
#include "manifest/kubernetes/templates.h"
#include "manifest/naming.h"
#include "manifest/spelling.h"
#include "manifest/volcano/volcano.h"

static const struct api_group *const groups[] = {
    &kueue_group,         &kubernetes_core,   &kubernetes_node,    &kubernetes_scheduling,
    &kueue_configuration, &kubernetes_policy, &kubernetes_metrics, &volcano_scheduling,
    &volcano_batch,       &volcano_topology,  &godel_scheduling,   &kai_scheduling,
    &kai_settings,        &mcad_quota,        &mcad_workload,
};

/* An apiVersion is "GROUP/VERSION", or only a version for the core group. */
static const struct api_group *find_group(const char *api_version, const char **version)
{
    const char *slash = strchr(api_version, '/');
    const size_t length = slash != NULL ? (size_t)(slash - api_version) : 0;
    const int first = length > 0 ? api_version[0] : '\0';

    *version = slash != NULL ? slash + 1 : api_version;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const char *name = groups[i]->name;

        if (name[0] == first && strncmp(name, api_version, length) == 0 && name[length] == '\0')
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

static bool is_read(const struct api_group *group, const struct kind *kind, const char *version)
{
    return kind != NULL && kind->read != NULL &&
           words_include(kind->versions != NULL ? kind->versions : group->versions, version);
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

/* Names */

bool kinds_read_name(struct object *object, enum scope scope)
{
    object->name = NULL;
    object->namespace = scope == SCOPE_NAMESPACE ? "default" : NULL;
    if (!field_require(object, object->root, "metadata"))
        return false;
    object->metadata = field_map(object, object->root, "metadata");
    object->generated = value_is_empty(value_get(object->metadata, "name")) &&
                        !value_is_empty(value_get(object->metadata, "generateName"));

    const char *key = object->generated ? "generateName" : "name";
    if (!field_require(object, object->metadata, key))
        return false;

    const char *name = field_name(object, object->metadata, key);
    const char *namespace =
        scope == SCOPE_NAMESPACE ? field_name(object, object->metadata, "namespace") : "";
    object->name = name;
    if (*namespace != '\0')
        object->namespace = namespace;
    spelling_check(
        object, object->metadata,
        "name namespace uid labels annotations creationTimestamp generateName generation "
        "resourceVersion ownerReferences finalizers managedFields deletionTimestamp "
        "deletionGracePeriodSeconds selfLink");
    return *name != '\0';
}

/* Nothing can refer to such an object, so any name will do that the input's order does not change.
 */
static void make_up_name(struct object *object)
{
    struct draft *draft = object->draft;
    const uint64_t hash = fingerprint_value(0, object->root);
    const char *name = arena_printf(draft->scratch, "%s%08x", object->name, (uint32_t)hash);
    const char *key = arena_printf(draft->scratch, "%s/%s/%s", object->kind,
                                   object->namespace != NULL ? object->namespace : "", name);
    struct entry *entry = table_entry(draft, &draft->generated, key, strlen(key));

    if (entry->message == NULL)
        entry->message = ARENA_NEW(draft->index, size_t);

    const size_t uses = ++*(size_t *)entry->message;
    object->name = uses == 1 ? name : arena_printf(draft->scratch, "%s-%zu", name, uses);
}

bool kinds_give_name(struct object *object, enum scope scope)
{
    if (!kinds_read_name(object, scope))
        return false;
    if (object->generated)
        make_up_name(object);
    return true;
}

/* What is not read */

static bool warn_if_slip(struct object *object, const char *key, const char *written,
                         const char *meant)
{
    const struct value *member = value_get(object->root, key);
    const bool is_slip = spelling_distance(written, meant) != SPELLING_FAR;

    if (is_slip)
        object_warn_at(object, member, WARN_MISSPELT_KIND,
                       arena_printf(object->draft->scratch, "is unknown; did you mean %s?", meant));
    return is_slip;
}

static bool notice_misspelt_job(struct object *object, const char *api_version)
{
    for (const struct job_kind *kind = job_kinds; kind->name != NULL; kind++) {
        if (text_equal(kind->api_version, api_version) &&
            warn_if_slip(object, "kind", object->kind, kind->name))
            return true;
    }
    return false;
}

/* Such as kueue.k8s.io, for a kind that Kueue has. */
static bool notice_misspelt_group(struct object *object, const char *api_version)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (groups[i]->complete && find_kind(groups[i], object->kind) != NULL &&
            warn_if_slip(
                object, "apiVersion", api_version,
                arena_printf(object->draft->scratch, "%s/%s", groups[i]->name, object->version)))
            return true;
    }
    return false;
}

/* A later release may add kinds, so an unknown one is refused only if it cannot be one of those. */
static bool notice_unknown_kind(struct object *object, const struct api_group *group)
{
    const char *end = object->kind;
    const struct kind *meant = group->kinds;

    while (isalnum((unsigned char)*end))
        end++;
    while (meant->name != NULL && strcasecmp(meant->name, object->kind) != 0)
        meant++;
    if (group->complete && meant->name != NULL) {
        object_refuse(object, object->root, "kind", "is spelt %s", meant->name);
        return true;
    }
    if (group->complete && *end != '\0') {
        object_refuse(object, object->root, "kind", "\"%.100s\" is no kind of %s", object->kind,
                      group->name);
        return true;
    }
    for (meant = group->kinds; meant->name != NULL; meant++) {
        if (warn_if_slip(object, "kind", object->kind, meant->name))
            return true;
    }
    if (group->complete)
        object_warn(object, WARN_UNKNOWN_KIND);
    return group->complete;
}

/* Tools such as kustomize put a job's labels on its Services and the like too. Of the groups
 * under k8s.io, only Spark's has jobs. */
static bool may_be_a_job(const char *api_version)
{
    if (text_starts_with(api_version, "sparkoperator.k8s.io/"))
        return true;
    return !text_equal(api_version, "v1") && !text_starts_with(api_version, "policy/") &&
           !text_starts_with(api_version, "autoscaling/") &&
           strstr(api_version, ".k8s.io/") == NULL;
}

/* Such as `list` or NodeLists. Its items have been passed over. */
static bool notice_misspelt_list(struct object *object, const struct api_group *group)
{
    if (group == NULL || value_get(object->root, "items") == NULL ||
        strcasestr(object->kind, "list") == NULL)
        return false;
    object_warn_at(object, value_get(object->root, "kind"), WARN_MISSPELT_KIND,
                   "is unknown; that of a list ends in List");
    return true;
}

static void notice_stranger(struct object *object, const struct api_group *group,
                            const char *api_version)
{
    if (notice_misspelt_list(object, group))
        return;

    const bool explained = group != NULL ? notice_unknown_kind(object, group)
                                         : notice_misspelt_group(object, api_version);

    if (!explained && !notice_misspelt_job(object, api_version) && may_be_a_job(api_version))
        jobs_notice(object);
}

/* A job that is not meant for Kueue may be anything, so until it is read it is only glanced at. */
static void glance_at_name(struct object *object)
{
    const struct value *metadata = value_get(object->root, "metadata");

    object->name = text_if_any(metadata, "name");
    if (object->name == NULL)
        object->name = text_if_any(metadata, "generateName");
    object->namespace = text_if_any(metadata, "namespace");
}

static void read_as(struct object *object, const struct kind *kind)
{
    if (!(kind->numbers_itself ? kinds_read_name : kinds_give_name)(object, kind->scope))
        return;
    spelling_check_some(object, object->root, "apiVersion kind metadata spec status");
    kind->read(object);
}

/* It takes a copy, as Kueue has its own view of the object, and holds its problems back.
 * Returns the kin of a Pod in no gang, or NULL. */
static struct kin *offer_for_placement(struct object object, const char *api_version)
{
    if (!text_equal(api_version, "v1") || !text_equal(object.kind, "Pod")) {
        templates_notice(&object, api_version);
        volcano_notice_owner(&object);
        return NULL;
    }

    const struct member *member = roster_read_pod(&object);
    if (member != NULL && member->gang != NULL)
        templates_note_pod(&object);
    return member != NULL ? member->kin : NULL;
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
    if (is_read(group, kind, object->version)) {
        read_as(object, kind);
        return;
    }

    const struct job_kind *job_kind = job_kind_find(api_version, object->kind);
    glance_at_name(object);

    struct kin *kin = offer_for_placement(*object, api_version);
    if (job_kind != NULL)
        jobs_read(object, job_kind, kin);
    else if (kind == NULL)
        notice_stranger(object, group, api_version);
    else if (kind->read != NULL)
        object_warn(object, WARN_UNSUPPORTED_VERSION);
    else if (kind->notice != NULL)
        kind->notice(object);
}

void kinds_finish(struct draft *draft)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (groups[i]->finish != NULL)
            groups[i]->finish(draft);
    }
    jobs_finish(draft);
    naming_finish(draft);
    roster_finish(draft);
}
