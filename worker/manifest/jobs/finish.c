/* Chooses the jobs that count, and makes their workloads. */
#include <ctype.h>

#include "base/text.h"
#include "manifest/jobs/job.h"
#include "manifest/jobs/jobs.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/kueue/kueue.h"
#include "manifest/naming.h"

struct census {
    struct draft *draft;
    VECTOR(struct job *) grouped;
    size_t replicas;
};

/* Order */

static int compare_jobs(const void *left, const void *right, void *context)
{
    const struct job *a = *(struct job *const *)left;
    const struct job *b = *(struct job *const *)right;
    int order = strcmp(a->self.namespace, b->self.namespace);

    (void)context;
    if (order == 0)
        order = strcmp(a->group, b->group);
    if (order == 0) /* a time of 0 is now, so the latest */
        order = COMPARE((uint64_t)a->created_ms - 1, (uint64_t)b->created_ms - 1);
    if (order == 0)
        order = strcmp(a->self.name, b->self.name);
    return order != 0 ? order : COMPARE(a->content, b->content);
}

/* Who counts */

static bool is_managed(const struct job *job)
{
    return *job->queue != '\0';
}

static const char *key_of(struct draft *draft, const char *kind, const char *name)
{
    return arena_printf(draft->scratch, "%s/%s", kind, name);
}

struct job *jobs_find(struct draft *draft, const char *namespace, const struct owner *owner)
{
    return table_find(draft, &draft->named_jobs, namespace,
                      key_of(draft, owner->kind, owner->name));
}

static void enrol(struct census *census, struct job *job)
{
    struct draft *draft = census->draft;
    const char *namespace = job->self.namespace;

    if (!is_managed(job) && job->takes_default_queue &&
        table_defines(draft, &draft->local_queues, namespace, "default"))
        job->queue = "default";
    if (is_managed(job) && job->state != JOB_OVER)
        owners_note_offspring(draft, job);
    if (job->generated || *job->self.name == '\0')
        return;

    const uint32_t number = table_enter(draft, &draft->named_jobs, namespace,
                                        key_of(draft, job->self.kind, job->self.name));
    struct entry *entry = &draft->named_jobs.entries.items[number];
    const struct job *other = entry->message;
    if (other == NULL || !is_managed(other)) {
        entry->message = job;
    } else if (is_managed(job)) {
        struct problem problem = job->self;

        problem.field = "metadata.name";
        problem.what = arena_printf(draft->scratch, "is a duplicate of the one at %s:%u",
                                    other->self.place.file, other->self.place.line);
        problems_report(&draft->problems, draft->scratch, &problem);
        job->state = JOB_OVER;
    }
}

/* A CronJob's runs and a Deployment's pods are workloads of their own. What any other managed job
 * makes is part of that job. */
static bool is_part_of_another(struct census *census, const struct job *job)
{
    struct draft *draft = census->draft;
    const char *namespace = job->self.namespace;

    for (int depth = 0; job != NULL && job->owner.kind != NULL && depth < MOST_OWNERS; depth++) {
        if (text_equal(job->owner.kind, "CronJob"))
            return false;
        if (owners_has_workload(draft, namespace, &job->owner))
            return true;
        job = jobs_find(draft, namespace, &job->owner);
        if (job != NULL && is_managed(job))
            return true;
    }
    return false;
}

static bool has_workload(struct draft *draft, const struct job *job)
{
    const char *namespace = job->self.namespace;
    const struct owner self = {job->self.kind, job->self.name, job->uid};

    return table_defines(draft, &draft->workloads, namespace, job->workload) ||
           table_defines(draft, &draft->workloads, namespace, job->group) ||
           owners_has_workload(draft, namespace, &self);
}

static bool counts(struct census *census, const struct job *job)
{
    if (!is_managed(job) || job->state == JOB_OVER ||
        (job->state == JOB_SUCCEEDED && *job->group == '\0'))
        return false;
    return !has_workload(census->draft, job) && !is_part_of_another(census, job);
}

/* Workloads */

/* Returns the problem if a class is missing. Kueue makes no Workload until it exists. */
static const char *find_priority(struct draft *draft, const struct job *job, int32_t *priority)
{
    const bool by_label = *job->workload_class != '\0';
    const char *kind = by_label ? "WorkloadPriorityClass" : "PriorityClass";
    const char *name = by_label ? job->workload_class : job->pod_class;

    *priority = job->priority;
    if ((!by_label && job->has_priority) || priority_class_find(draft, kind, name, priority))
        return NULL;
    return arena_printf(draft->index, "there is no %s \"%s\"", kind, name);
}

static void set_pod_sets(struct draft *draft, const struct job *job, pb_workload *workload)
{
    workload->pod_sets = ARENA_ARRAY(draft->arena, pb_pod_set *, job->pod_sets.count);
    VECTOR_EACH (pods, &job->pod_sets) {
        pb_pod_set *set = PB_NEW(draft->arena, pod_set);

        set->name = arena_strdup(draft->arena, pods->name);
        kueue_set_template(set, pods->template);
        set->count = job->kind->form == FORM_REPLICAS ? 1 : pods->count;
        if (pods->min_count > 0)
            PB_SET(set, min_count, pods->min_count);
        workload->pod_sets[workload->n_pod_sets++] = set;
    }
    kueue_complete_pod_sets(draft, workload);
}

/* With a problem it has no pod sets, and so never gets in line. */
static pb_workload *new_workload(struct draft *draft, const struct job *job, const char *problem)
{
    pb_workload *workload = PB_NEW(draft->arena, workload);

    workload->namespace_ = draft_namespace(draft, job->self.namespace);
    kueue_submit(draft, workload, job->queue, &job->queue_label);
    workload->inactive = job->gated;
    workload->max_run_ms = job->max_run_ms;

    /* The runs of a CronJob and the pods of a Deployment that are meant here do not exist yet. */
    if (job->kind->form != FORM_SERIES && job->kind->form != FORM_REPLICAS) {
        workload->uid = workload->job_uid = arena_strdup(draft->arena, job->uid);
        workload->created_ms = job->created_ms;
    }
    if (problem == NULL)
        problem = find_priority(draft, job, &workload->priority);
    if (problem != NULL)
        workload->problem = arena_strdup(draft->arena, problem);
    else if (!job->refused)
        set_pod_sets(draft, job, workload);
    return workload;
}

static const char *stem_of(struct draft *draft, const struct job *job, const char *ending)
{
    char *stem = arena_printf(draft->index, "%s-%s%s", job->self.kind, job->self.name, ending);

    for (size_t i = 0; job->self.kind[i] != '\0'; i++)
        stem[i] = (char)tolower((unsigned char)stem[i]);
    return stem;
}

static void add_replicas(struct census *census, const struct job *job, const pb_workload *workload)
{
    struct draft *draft = census->draft;
    const uint32_t count = job->pod_sets.items[0].count;
    const char *stem = stem_of(draft, job, job->generated ? "" : "-");

    if (census->replicas + count > draft->limits->replicas) {
        struct problem problem = job->self;

        problem.field = "spec.replicas";
        problem.what =
            arena_printf(draft->scratch, "the Deployments have more than the limit of %zu replicas",
                         draft->limits->replicas);
        problems_report(&draft->problems, draft->scratch, &problem);
        return;
    }
    census->replicas += count;
    for (uint32_t i = 0; i < count; i++) {
        pb_workload *replica = arena_copy(draft->arena, workload, sizeof *workload);

        /* Shapes are renumbered in place, so each needs a pod set of its own. */
        replica->pod_sets = ARENA_ARRAY(draft->arena, pb_pod_set *, 1);
        if (workload->n_pod_sets > 0)
            replica->pod_sets[0] =
                arena_copy(draft->arena, workload->pod_sets[0], sizeof(pb_pod_set));
        naming_add(draft, &(struct nameless){replica, stem, true, &job->self});
    }
}

static void add_job(struct census *census, struct job *job)
{
    struct draft *draft = census->draft;

    if (job->pod_sets.count == 0 && !job->refused)
        return;

    pb_workload *workload = new_workload(draft, job, NULL);
    if (job->refused)
        return;
    workload->job_name = arena_strdup(draft->arena, job->self.name);
    if (job->kin != NULL)
        job->kin->workload = workload;
    else if (job->kind->form == FORM_GANG || job->kind->form == FORM_WRAPPER)
        job->made = workload;
    if (job->kind->form == FORM_REPLICAS)
        add_replicas(census, job, workload);
    else
        naming_add(draft, &(struct nameless){workload, stem_of(draft, job, ""), job->generated,
                                             &job->self});
}

static void add_group(struct draft *draft, struct job *const *pods, size_t count)
{
    const char *problem;
    const struct job group = group_join(draft, pods, count, &problem);

    if (group.pod_sets.count == 0 && problem == NULL)
        return;

    pb_workload *workload = new_workload(draft, &group, problem);
    for (size_t i = 0; i < count; i++) {
        if (pods[i]->kin != NULL)
            pods[i]->kin->workload = workload;
    }
    naming_add(draft, &(struct nameless){workload, group.group, false, &pods[0]->self});
}

static void add_groups(struct census *census)
{
    struct job **pods = census->grouped.items;

    VECTOR_SORT(&census->grouped, compare_jobs, NULL);
    for (size_t first = 0, end = 1; end <= census->grouped.count; end++) {
        if (end < census->grouped.count && text_equal(pods[end]->group, pods[first]->group) &&
            text_equal(pods[end]->self.namespace, pods[first]->self.namespace))
            continue;
        add_group(census->draft, &pods[first], end - first);
        first = end;
    }
}

static void release_problems(struct draft *draft, const struct job *job)
{
    struct problem started = job->self;

    VECTOR_EACH (problem, &job->problems)
        problems_report(&draft->problems, draft->scratch, problem);
    VECTOR_EACH (warning, &job->node_warnings)
        VECTOR_PUSH(draft->index, &draft->node_warnings, *warning);
    started.warning = WARN_STARTED_JOB;
    if (job->state == JOB_STARTED)
        problems_report(&draft->problems, draft->scratch, &started);
}

void jobs_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    struct census census = {draft};

    twins_finish(draft);
    VECTOR_EACH (job, &draft->jobs) {
        enrol(&census, *job);
        arena_rewind(draft->scratch, mark);
    }
    VECTOR_EACH (job, &draft->jobs) {
        if (counts(&census, *job)) {
            release_problems(draft, *job);
            if (*(*job)->group != '\0')
                VECTOR_PUSH(draft->index, &census.grouped, *job);
            else
                add_job(&census, *job);
        }
        arena_rewind(draft->scratch, mark);
    }
    add_groups(&census);
}
