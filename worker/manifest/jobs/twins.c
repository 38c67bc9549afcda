/* A Pod with no queue is a job only if its namespace turns out to have a default queue, and few do.
 * So one that is like an earlier Pod is kept as its twin, with only what tells them apart, and
 * becomes a job at the end of the input if it has to. */
#include "manifest/jobs/job.h"

struct twin {
    const struct job *like;
    const char *name;
    const char *uid;
    int64_t created_ms;
    struct kin *kin;
    uint32_t line;
    uint32_t position; /* how many of draft->jobs come before it */
};

/* Another scheduler's name for the pod's gang, which means nothing to Kueue; or NULL. */
static const struct value *gang_name(const struct value *annotations)
{
    static const char *const keys[] = {"scheduling.k8s.io/group-name", "pod-group-name",
                                       "godel.bytedance.com/pod-group-name"};
    const struct value *name = NULL;

    for (size_t i = 0; i < COUNT_OF(keys) && name == NULL; i++)
        name = value_get(annotations, keys[i]);
    return name;
}

void twins_spell(struct recall_key *key, const struct object *pod)
{
    const struct value *metadata = value_get(pod->root, "metadata");
    const struct value *node = value_get(value_get(pod->root, "spec"), "nodeName");
    bool unused;
    const struct recall_blanks blanks = {{
        value_get(metadata, "name"), value_get(metadata, "uid"),
        value_get(metadata, "creationTimestamp"), gang_name(value_get(metadata, "annotations")),
        value_to_bool(node, &unused) ? NULL : node, /* "no" counts as no node */
    }};

    recall_key_begin(key, RECALL_POD_AS_JOB);
    recall_key_add_value(key, pod->root, &blanks);
}

/* Even without a queue, a job leads to the Workload that it names, and gives it its deadline. */
void twins_offer(struct object *pod, const struct recall_key *key, const struct job *job)
{
    if (object_is_spotless(pod) && job->node_warnings.count == 0 && !job->generated &&
        *job->workload == '\0' && job->max_run_ms == 0)
        recall_keep(pod->draft->recall, key, (uintptr_t)job);
}

bool twins_add(const struct object *pod, const struct recall_key *key, struct kin *kin)
{
    struct draft *draft = pod->draft;
    struct problem_list problems = {0};
    struct object aside = *pod;
    uintptr_t like;

    if (!object_is_spotless(pod) || !recall_find(draft->recall, key, &like))
        return false;
    aside.held = &problems;
    aside.table = NULL;

    const struct value *metadata = value_get(pod->root, "metadata");
    const char *uid = field_string(&aside, metadata, "uid");
    const struct twin twin = {
        .like = (const struct job *)like, /* NOLINT(performance-no-int-to-ptr) */
        .name = arena_strdup(draft->index, field_name(&aside, metadata, "name")),
        .uid = *uid != '\0' ? arena_strdup(draft->index, uid) : "",
        .created_ms = field_time_ms(&aside, metadata, "creationTimestamp"),
        .kin = kin,
        .line = value_get(metadata, "name")->line,
        .position = (uint32_t)draft->jobs.count,
    };
    if (aside.refused)
        return false;
    VECTOR_PUSH(draft->index, &draft->twins, arena_copy(draft->index, &twin, sizeof twin));
    return true;
}

static struct job *job_of(struct draft *draft, const struct twin *twin)
{
    struct job *job = arena_copy(draft->index, twin->like, sizeof *job);

    job->self.name = twin->name;
    job->self.place.line = twin->line;
    job->queue_label = job->self;
    job->uid = twin->uid;
    job->created_ms = twin->created_ms;
    job->kin = twin->kin;
    return job;
}

void twins_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    __typeof__(draft->jobs) all = {0};
    size_t taken = 0;

    if (draft->local_queues.entries.count == 0)
        return;
    VECTOR_EACH (twin, &draft->twins) {
        for (; taken < (*twin)->position; taken++)
            VECTOR_PUSH(draft->index, &all, draft->jobs.items[taken]);
        if (table_defines(draft, &draft->local_queues, (*twin)->like->self.namespace, "default"))
            VECTOR_PUSH(draft->index, &all, job_of(draft, *twin));
        arena_rewind(draft->scratch, mark);
    }
    for (; taken < draft->jobs.count; taken++)
        VECTOR_PUSH(draft->index, &all, draft->jobs.items[taken]);
    draft->jobs = all;
}
