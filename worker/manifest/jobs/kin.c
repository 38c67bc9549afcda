/* Which of Kueue's workloads a Pod is part of. docs/jobs.md has the rules. */
#include "manifest/jobs/job.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/roster.h"
#include "manifest/kueue/marks.h"

struct lineage {
    struct draft *draft;
    pb_workload **by_key; /* of draft->owners */
};

/* While the input is read */

static const char *mark_of(const struct object *pod, const char *key)
{
    const char *annotation = value_text(object_marks(pod, "annotations"), key);

    return *annotation != '\0' ? annotation : value_text(object_marks(pod, "labels"), key);
}

static const char *either_mark(const struct object *pod, const char *first, const char *second)
{
    const char *mark = mark_of(pod, first);

    return *mark != '\0' ? mark : mark_of(pod, second);
}

bool kin_is_likely(const struct object *pod)
{
    return object_controller(pod) != NULL || *either_mark(pod, MARK_WORKLOAD, MARK_QUEUE) != '\0';
}

struct kin kin_read(struct object *pod)
{
    return (struct kin){
        .controller = jobs_read_owner(pod),
        .workload_name = roster_keep(pod, either_mark(pod, MARK_WORKLOAD, MARK_PREBUILT)),
        .group = roster_keep(pod, mark_of(pod, MARK_GROUP)),
        .role = roster_keep(pod, either_mark(pod, MARK_POD_SET, MARK_ROLE_HASH)),
    };
}

/* The end of the input */

/* A Workload of the input, or NULL. */
static pb_workload *find_named(struct draft *draft, const char *namespace, const char *name)
{
    pb_workload *workload =
        *name != '\0' ? table_find(draft, &draft->workloads, namespace, name) : NULL;

    return workload != NULL && workload->group == NULL ? workload : NULL;
}

/* The workload of the owner, or of the nearest of its own owners that has one; or NULL. */
static pb_workload *find_owned(const struct lineage *lineage, const char *namespace,
                               struct owner owner)
{
    struct draft *draft = lineage->draft;

    for (int depth = 0; owner.kind != NULL && depth <= MOST_OWNERS; depth++) {
        pb_workload *workload = owners_find(draft, lineage->by_key, namespace, &owner);
        const struct job *job = workload == NULL ? jobs_find(draft, namespace, &owner) : NULL;

        if (job == NULL)
            return workload;
        if (*job->uid != '\0' && *owner.uid != '\0' && !text_equal(job->uid, owner.uid))
            return NULL; /* an earlier job of that name */
        workload = find_named(draft, namespace, job->workload);
        if (workload != NULL)
            return workload;
        owner = job->owner;
    }
    return NULL;
}

/* A JobSet's pods name it, so the Jobs between need not be in the input. */
static struct owner job_set_of(const struct draft *draft, const pb_pod *pod)
{
    const pb_label_set *labels = label_set_at(draft, PB_HAS(pod, labels) ? pod->labels : NO_NAME);
    const pb_label *label = labels_find(labels, "jobset.sigs.k8s.io/jobset-name");

    return label != NULL ? (struct owner){"JobSet", label->value, ""} : (struct owner){0};
}

static pb_workload *find_workload(const struct lineage *lineage, const struct kin *kin,
                                  const pb_pod *pod, const char *namespace)
{
    struct draft *draft = lineage->draft;
    const struct owner self = {"Pod", pod->name, pod->uid};
    pb_workload *found = kin->workload;

    if (found == NULL)
        found = find_named(draft, namespace, kin->workload_name);
    if (found == NULL)
        found = find_named(draft, namespace, kin->group);
    if (found == NULL)
        found = owners_find(draft, lineage->by_key, namespace, &self);
    if (found == NULL)
        found = find_owned(lineage, namespace, kin->controller);
    return found != NULL ? found : find_owned(lineage, namespace, job_set_of(draft, pod));
}

void lineage_adopt(struct lineage *lineage, const struct kin *kin, pb_pod *pod)
{
    struct draft *draft = lineage->draft;
    const char *namespace = names_text(&draft->namespaces.keys, pod->namespace_);
    const pb_workload *workload = find_workload(lineage, kin, pod, namespace);

    if (workload == NULL || workload->namespace_ != pod->namespace_)
        return;
    PB_SET(pod, workload, table_enter(draft, &draft->workloads, namespace, workload->name));
    pod->role = kueue_find_role(draft, workload, pod, kin->role);
}

/* A Workload does not repeat its job's deadline. One pod's says nothing of its group. */
static void pass_on_run_time(const struct lineage *lineage, const struct job *job)
{
    if (job->max_run_ms == 0 || job->made != NULL || *job->group != '\0' ||
        job->kind->form == FORM_SERIES || job->kind->form == FORM_REPLICAS)
        return;

    const struct owner self = {job->self.kind, job->self.name, job->uid};
    pb_workload *workload =
        owners_find(lineage->draft, lineage->by_key, job->self.namespace, &self);
    if (workload == NULL && job->kind->form != FORM_POD)
        workload = find_named(lineage->draft, job->self.namespace, job->workload);
    if (workload != NULL)
        workload->max_run_ms = shorter_run_ms(workload->max_run_ms, job->max_run_ms);
}

struct lineage *lineage_trace(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    struct lineage *lineage = ARENA_NEW(draft->index, struct lineage);
    const bool has_pods = roster_of(draft)->loose.count > 0;

    VECTOR_EACH (job, &draft->jobs) {
        if (has_pods && (*job)->made != NULL && !(*job)->generated)
            owners_note_made(draft, *job);
        arena_rewind(draft->scratch, mark);
    }
    *lineage = (struct lineage){draft, owners_resolve(draft)};
    VECTOR_EACH (job, &draft->jobs) {
        pass_on_run_time(lineage, *job);
        arena_rewind(draft->scratch, mark);
    }
    return lineage;
}
