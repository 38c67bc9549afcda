#include "replay/simulate/timetable.h"

#include "base/text.h"

struct timetable {
    struct names keys;
    VECTOR(struct timing) timings; /* by the key's number */
    struct text key;               /* scratch */
};

struct timetable *timetable_create(struct arena *arena)
{
    struct timetable *timetable = ARENA_NEW(arena, struct timetable);

    timetable->keys.arena = timetable->key.arena = arena;
    return timetable;
}

struct timing *timetable_entry(struct timetable *timetable, enum timed_kind kind,
                               const char *namespace, const char *name)
{
    bool is_new;

    timetable->key.length = 0;
    text_printf(&timetable->key, "%d/%s/%s", kind, namespace, name);

    const uint32_t number = names_intern(&timetable->keys, text_string(&timetable->key), &is_new);
    if (is_new)
        VECTOR_PUSH(timetable->keys.arena, &timetable->timings, (struct timing){UNSTATED});
    return &timetable->timings.items[number];
}

static void state_run_time(struct timetable *timetable, enum timed_kind kind,
                           const pb_namespace *namespace, const char *name, int64_t run_ms)
{
    if (run_ms != UNSTATED)
        timetable_entry(timetable, kind, namespace->name, name)->run_ms = run_ms;
}

void timetable_add_annotations(struct timetable *timetable, struct reader *reader,
                               const pb_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_workload *workload = snapshot->workloads[i];

        state_run_time(timetable, TIMED_WORKLOAD, snapshot->namespaces[workload->namespace_],
                       workload->name, reader_workload_run_ms(reader, workload));
    }
    for (size_t i = 0; i < snapshot->n_pods; i++) {
        const pb_pod *pod = snapshot->pods[i];

        state_run_time(timetable, TIMED_POD, snapshot->namespaces[pod->namespace_], pod->name,
                       reader_pod_run_ms(reader, pod));
    }
}
