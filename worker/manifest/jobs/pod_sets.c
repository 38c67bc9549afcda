/* A job's pod sets, as Kueue sees them. */
#include <ctype.h>

#include "base/amount.h"
#include "base/text.h"
#include "manifest/jobs/job.h"
#include "manifest/jobs/rows.h"
#include "manifest/paths.h"
#include "manifest/spelling.h"

struct reading {
    struct object *object;
    struct job *job;
    bool wrapped;
    struct names names;
};

static void notice_template(struct reading *reading, const struct value *template)
{
    static const char *const topology_asks[] = {
        "kueue.x-k8s.io/podset-required-topology",
        "kueue.x-k8s.io/podset-preferred-topology",
        "kueue.x-k8s.io/podset-slice-required-topology",
        "kueue.x-k8s.io/podset-group-name",
    };
    const struct value *annotations = value_get(value_get(template, "metadata"), "annotations");

    spelling_check(reading->object, template, "apiVersion kind metadata spec status");
    for (size_t i = 0; i < COUNT_OF(topology_asks); i++)
        object_warn_of(reading->object, annotations, topology_asks[i], WARN_TOPOLOGY);
}

static const char *pod_set_name(struct reading *reading, const struct found_pods *pods)
{
    struct arena *arena = reading->object->draft->index;

    if (reading->wrapped)
        return arena_printf(arena, "%s-%zu", reading->job->self.name, reading->job->pod_sets.count);

    char *name = arena_strdup(arena, pods->name);
    bool added;
    for (char *letter = name; *letter != '\0'; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    names_intern(&reading->names, name, &added);
    if (!added)
        object_refuse(reading->object, pods->base, NULL, "another pod set is also called \"%s\"",
                      name);
    return name;
}

static void add_pod_set(struct reading *reading, const struct found_pods *pods)
{
    struct object *object = reading->object;
    struct job *job = reading->job;
    const char *class = field_name(object, pods->source.spec, "priorityClassName");

    if (pods->count > INT32_MAX)
        object_refuse(object, pods->base, NULL, "makes more than %d pods", INT32_MAX);
    if (job->pod_sets.count == MOST_POD_SETS)
        object_refuse(object, pods->base, NULL, "Kueue takes at most %d pod sets", MOST_POD_SETS);
    if (*job->pod_class == '\0')
        job->pod_class = arena_strdup(object->draft->index, class);
    if (pods->template != object->root)
        notice_template(reading, pods->template);
    field_require(object, pods->template, "spec");
    field_require(object, pods->source.spec, "containers");

    const char *job_name = text_equal(job->kind->name, "Job") ? job->self.name : NULL;
    const struct job_pods set = {
        .name = pod_set_name(reading, pods),
        .template = kueue_read_template(object, pods->template, pods->source, job_name,
                                        &job->node_warnings),
        .count = (uint32_t)amount_min(pods->count, INT32_MAX),
        .min_count = (uint32_t)pods->min_count,
    };
    VECTOR_PUSH(object->draft->index, &job->pod_sets, set);
}

static void add_pod_sets(struct reading *reading, struct found_list found)
{
    VECTOR_EACH (pods, &found)
        add_pod_set(reading, pods);
}

/* AppWrapper */

static void read_declared(struct reading *reading, const struct value *component,
                          const struct value *declared)
{
    struct object *object = reading->object;
    const char *path = field_string(object, declared, "path");
    struct found_pods pods = {
        .base = declared,
        .count = path_count(object, declared, "replicas", 1),
        .template = text_starts_with(path, "template") ? path_map(object, component, path) : NULL,
    };

    pods.source.spec = field_map(object, pods.template, "spec");
    if (pods.template == NULL)
        object_refuse(object, declared, "path", "\"%.200s\" leads to no pod template", path);
    else
        add_pod_set(reading, &pods);
}

static void read_component(struct reading *reading, const struct value *component)
{
    struct object *object = reading->object;
    const struct value *declared = path_maps(object, component, "podSets");
    const struct value *template = path_map(object, component, "template");
    const struct job_kind *kind = job_kind_find(field_string(object, template, "apiVersion"),
                                                field_string(object, template, "kind"));

    /* One too many is enough for the refusal, and each path is a search of the component. */
    for (uint32_t i = 0; i < declared->count && i <= MOST_POD_SETS; i++)
        read_declared(reading, component, &declared->items[i]);
    if (declared->count == 0 && kind != NULL && kind->wrappable)
        add_pod_sets(reading, rows_read(object, kind, template, true));
}

static void read_components(struct reading *reading)
{
    struct object *object = reading->object;
    const struct value *components = path_maps(object, object->root, "spec.components");

    reading->wrapped = true;
    for (uint32_t i = 0; i < components->count; i++)
        read_component(reading, &components->items[i]);
    if (reading->job->pod_sets.count == 0)
        object_refuse(object, object->root, "spec",
                      "no component has pods; one of an unusual kind needs podSets");
}

void job_read_pod_sets(struct object *object, struct job *job)
{
    struct reading reading = {object, job, .names = {.arena = object->draft->scratch}};

    if (job->kind->form == FORM_WRAPPER)
        read_components(&reading);
    else
        add_pod_sets(&reading, rows_require(object, job->kind));
}
