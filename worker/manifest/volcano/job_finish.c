/* A Job, its PodGroup and its pods count once, whichever of them the input has. */
#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/volcano/job.h"

/* What is there */

/* The controller calls a PodGroup JOB-UID; earlier releases called it JOB. */
static struct gang *find_job(struct draft *draft, const struct gang *group)
{
    const struct volcano_gang *side = group->volcano;
    const char *name = *side->job_name != '\0' ? side->job_name : side->pods_job_name;

    return gang_find(draft, GANG_VOLCANO_JOB, group->namespace, *name != '\0' ? name : group->name);
}

static void attach(struct draft *draft, struct gang *job_gang, struct gang *group)
{
    struct volcano_job *job = job_gang->volcano->job;

    if (group->self.place.file == NULL)
        gang_merge(draft, job_gang, group);
    else if (job->pod_group == NULL)
        job->pod_group = group;
}

static void attach_by_uid(struct draft *draft, struct gang *job_gang)
{
    const char *name =
        arena_printf(draft->scratch, "%s-%s", job_gang->name, job_gang->workload->uid);
    struct gang *group = gang_find(draft, GANG_VOLCANO_GROUP, job_gang->namespace, name);

    if (group != NULL)
        attach(draft, job_gang, group);
}

/* Its PodGroup */

static int compare_tasks(const void *left, const void *right, void *context)
{
    const struct volcano_task *a = left;
    const struct volcano_task *b = right;
    const int order = COMPARE(b->priority, a->priority);

    (void)context;
    return order != 0 ? order : COMPARE(a->position, b->position);
}

/* Takes up to `most` of the pods that are still wanted. */
static uint32_t take(uint32_t *wanted, uint32_t most)
{
    const uint32_t taken = most < *wanted ? most : *wanted;

    *wanted -= taken;
    return taken;
}

/* What the first min_pods pods need. If that many cover the roles' minima, those come first. */
static void set_min_resources(struct draft *draft, struct volcano_job *job, pb_group *group)
{
    struct resource_list sum = {0};
    uint64_t minima = 0;

    VECTOR_EACH (task, &job->tasks) {
        const struct priority_class *class =
            task->has_own_class ? pod_priority_class(draft, task->member->priority_class) : NULL;

        task->priority = class != NULL ? class->value : 0;
        minima += task->minimum;
    }
    VECTOR_SORT(&job->tasks, compare_tasks, NULL);

    const bool covers_minima = group->min_pods >= minima;
    uint32_t wanted = group->min_pods - (covers_minima ? (uint32_t)minima : 0);
    VECTOR_EACH (task, &job->tasks) {
        const uint32_t first = covers_minima ? task->minimum : 0;
        const uint32_t more = take(&wanted, task->replicas > first ? task->replicas - first : 0);

        sum = volcano_add_usage(draft, sum, task->member, first + more);
    }
    group->min_resources = amounts_of(draft, sum);
}

/* Its pods */

static void make_pod(struct draft *draft, struct gang *gang, const pb_pod *model, char *name)
{
    const uint32_t number = table_enter(draft, &draft->listed_pods, gang->namespace, name);
    struct entry *entry = &draft->listed_pods.entries.items[number];

    if (entry->message != NULL) {
        gang_set_problem(
            draft, gang,
            arena_printf(draft->scratch, "another pod has the name of its pod %s", name));
        return;
    }

    pb_pod *pod = arena_copy(draft->arena, model, sizeof *model);
    pod->name = name;
    entry->message = pod;
    VECTOR_PUSH(draft->index, &gang->pods, pod);
}

static void make_pods(struct draft *draft, const struct gang *job_gang, struct gang *into)
{
    VECTOR_EACH (task, &job_gang->volcano->job->tasks) {
        const char *problem = member_complete(draft, task->member);
        pb_pod *model = task->member->pod;

        if (problem != NULL && task->replicas > 0)
            gang_set_problem(
                draft, into,
                arena_printf(draft->scratch, "in task \"%s\", %s", model->role, problem));
        model->created_ms = job_gang->workload->created_ms;
        for (uint32_t i = 0; i < task->replicas; i++)
            make_pod(draft, into, model,
                     arena_printf(draft->arena, "%s-%s-%u", job_gang->name, model->role, i));
    }
}

/* `made` counts the pods of all Jobs so far. */
static bool is_within_limit(struct draft *draft, const struct gang *job_gang, uint64_t *made)
{
    struct problem problem = job_gang->self;
    uint64_t total = *made;

    VECTOR_EACH (task, &job_gang->volcano->job->tasks)
        total += task->replicas;
    if (total <= draft->limits->replicas) {
        *made = total;
        return true;
    }
    problem.field = "spec.tasks";
    problem.what = arena_printf(draft->scratch, "the Jobs have more than the limit of %zu replicas",
                                draft->limits->replicas);
    problems_report(&draft->problems, draft->scratch, &problem);
    return false;
}

static void finish_job(struct draft *draft, struct gang *job_gang, uint64_t *made)
{
    struct volcano_job *job = job_gang->volcano->job;
    struct gang *gang = job->pod_group != NULL ? job->pod_group : job_gang;
    struct problem started = job_gang->self;

    if (gang != job_gang) {
        gang_merge(draft, gang, job_gang);
    } else if (job->state != VOLCANO_JOB_WAITING && gang->pods.count == 0) {
        gang->is_void = true;
    } else {
        set_min_resources(draft, job, gang->workload->group);
        volcano_infer_phase(gang);
    }
    if (gang->pods.count > 0 || job->state == VOLCANO_JOB_OVER)
        return;

    started.warning = WARN_MISSING_PODS;
    if (job->state == VOLCANO_JOB_STARTED)
        problems_report(&draft->problems, draft->scratch, &started);
    else if (is_within_limit(draft, job_gang, made))
        make_pods(draft, job_gang, gang);
}

void volcano_finish_jobs(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    const struct roster *roster = roster_of(draft);
    uint64_t made = 0;

    VECTOR_EACH (gang, &roster->in_order) {
        if ((*gang)->kind == GANG_VOLCANO_JOB)
            attach_by_uid(draft, *gang);
        arena_rewind(draft->scratch, mark);
    }

    /* The order has all PodGroups before any Job. */
    VECTOR_EACH (item, &roster->in_order) {
        struct gang *gang = *item;
        struct gang *job_gang =
            gang->kind == GANG_VOLCANO_GROUP && !gang->is_void ? find_job(draft, gang) : NULL;

        if (job_gang != NULL)
            attach(draft, job_gang, gang);
        if (gang->kind == GANG_VOLCANO_JOB)
            finish_job(draft, gang, &made);
        arena_rewind(draft->scratch, mark);
    }
}
