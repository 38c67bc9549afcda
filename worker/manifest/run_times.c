#include "manifest/run_times.h"

#include "base/golang.h"

#define RUN_TIME "berth/run-time"

static const char *name_key(struct draft *draft, const char *kind, const char *name)
{
    return arena_printf(draft->scratch, "%s/%s", kind, name);
}

/* Objects that have only a generateName may all have the same. */
static const char *place_key(struct draft *draft, const struct problem *self)
{
    return arena_printf(draft->scratch, "%s/%s %s:%u", self->kind, self->name, self->place.file,
                        self->place.line);
}

static void keep(struct draft *draft, const char *namespace, const char *key, int64_t run_ms)
{
    const uint32_t number = table_enter(draft, &draft->run_times, namespace, key);

    draft->run_times.entries.items[number].message =
        arena_copy(draft->index, &run_ms, sizeof run_ms);
}

void run_times_note(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *annotations = object_marks(object, "annotations");
    const char *text = value_text(annotations, RUN_TIME);
    int64_t run_ms;

    if (*text == '\0' || object->name == NULL)
        return;
    if (!go_parse_duration_ms(text, &run_ms) || run_ms < 0) {
        object_refuse(object, annotations, RUN_TIME,
                      "\"%.100s\" is not a duration such as 90s or 1h30m", text);
        return;
    }

    const struct problem self = object_locate_name(object);
    const char *namespace = object->namespace != NULL ? object->namespace : "default";
    const char *uid = value_text(value_get(object->root, "metadata"), "uid");
    keep(draft, namespace, place_key(draft, &self), run_ms);
    if (!object->generated)
        keep(draft, namespace, name_key(draft, self.kind, self.name), run_ms);
    if (*uid != '\0')
        keep(draft, namespace, name_key(draft, "uid", uid), run_ms);
}

static int64_t find_first(struct draft *draft, const char *namespace, const char *const *keys)
{
    const int64_t *run_ms = NULL;

    for (; run_ms == NULL && *keys != NULL; keys++)
        run_ms = table_find(draft, &draft->run_times, namespace, *keys);
    arena_rewind(draft->scratch, (struct arena_mark){0});
    return run_ms != NULL ? *run_ms : -1;
}

/* The object that it was made of comes first, and then the job that owns that. */
int64_t run_time_of_workload(struct draft *draft, const char *namespace,
                             const pb_workload *workload)
{
    const uint32_t number = table_enter(draft, &draft->workloads, namespace, workload->name);
    const struct entry *entry = &draft->workloads.entries.items[number];
    const struct problem as_written = {entry->defined, "Workload", .name = workload->name};
    const struct problem *origin = entry->origin != NULL ? entry->origin : &as_written;
    const char *const keys[] = {
        place_key(draft, origin),
        name_key(draft, origin->kind, origin->name),
        name_key(draft, "uid", workload->job_uid),
        NULL,
    };

    return find_first(draft, namespace, keys);
}

int64_t run_time_of_pod(struct draft *draft, const char *namespace, const pb_pod *pod)
{
    return find_first(draft, namespace, (const char *[]){name_key(draft, "Pod", pod->name), NULL});
}
