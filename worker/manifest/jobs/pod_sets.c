/* Follows the rows of the table to a job's pod sets. */
#include <ctype.h>

#include "base/amount.h"
#include "base/text.h"
#include "manifest/jobs/job.h"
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

    const struct job_pods set = {
        .name = pod_set_name(reading, pods),
        .template = pod_read(object, &pods->source),
        .count = (uint32_t)amount_min(pods->count, INT32_MAX),
        .min_count = (uint32_t)pods->min_count,
    };
    VECTOR_PUSH(object->draft->index, &job->pod_sets, set);
}

static int64_t count_pods(struct object *object, const struct value *base,
                          const struct pods_row *row)
{
    const int64_t count = path_count(object, base, row->count, 1);
    const int64_t at_most = path_count(object, base, row->at_most, INT32_MAX);

    return amount_min(count, at_most) * path_count(object, base, row->times, 1);
}

/* Returns whether the job has these pods. */
static bool read_row(struct reading *reading, const struct pods_row *row, struct found_pods *pods)
{
    struct object *object = reading->object;
    const enum job_form form = reading->job->kind->form;

    pods->name = row->name;
    if (row->name == NULL) {
        field_require(object, pods->base, row->name_path);
        pods->name = field_name(object, pods->base, row->name_path);
    }
    pods->count = count_pods(object, pods->base, row);
    pods->template = path_map(object, pods->base, row->template);
    pods->source.spec = field_map(object, pods->template, "spec");
    pods->source.is_pod = form == FORM_POD || form == FORM_REPLICAS;
    if (row->adjust != NULL && !reading->wrapped && !row->adjust(object, pods))
        return false;
    if (pods->template == NULL && pods->source.spec == NULL)
        object_refuse(object, pods->base, NULL, "has no pod template at %s", row->template);
    return true;
}

/* Returns whether any row led somewhere. */
static bool read_rows(struct reading *reading, const struct job_kind *kind, const struct value *job)
{
    struct object *object = reading->object;
    bool found = false;

    if (kind->spec_fields != NULL)
        spelling_check(object, value_get(job, "spec"), kind->spec_fields);
    for (const struct pods_row *row = kind->pods; row->at != NULL; row++) {
        const struct value *at =
            row->is_list ? path_maps(object, job, row->at) : path_map(object, job, row->at);

        if (at == NULL || (reading->wrapped && row->only_unwrapped))
            continue;
        for (uint32_t i = 0; i < (row->is_list ? at->count : 1); i++) {
            struct found_pods pods = {.job = job, .base = row->is_list ? &at->items[i] : at};

            if (read_row(reading, row, &pods))
                add_pod_set(reading, &pods);
            found |= !row->only_unwrapped;
        }
    }
    return found;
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
        read_rows(reading, kind, template);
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
    else if (!read_rows(&reading, job->kind, object->root))
        object_refuse(object, object->root, NULL, "has no pods: %s is missing",
                      job->kind->pods[0].at);
}
