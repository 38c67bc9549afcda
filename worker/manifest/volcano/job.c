/* Reads a Job. job_finish.c makes its PodGroup and pods. */
#include "manifest/volcano/job.h"

#include "base/amount.h"
#include "manifest/jobs/jobs.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/placement.h"
#include "manifest/spelling.h"

/* The controller also numbers each pod, in a label that would keep them from sharing a set. */
static uint32_t read_labels(struct object *object, const struct gang *gang,
                            const struct value *metadata, const char *role)
{
    const char *const added[][2] = {
        {VOLCANO_JOB_NAME, object->name},
        {"volcano.sh/job-namespace", object->namespace},
        {"volcano.sh/queue-name", gang->queue},
        {VOLCANO_ROLE, role},
    };

    return label_set_read(object, metadata, added, COUNT_OF(added));
}

static void read_task(struct object *object, struct gang *gang, const struct value *map,
                      const char *role)
{
    struct volcano_job *job = gang->volcano->job;
    const struct value *template = field_map(object, map, "template");
    const struct value *metadata = field_map(object, template, "metadata");
    const struct value *spec = field_map(object, template, "spec");
    struct volcano_task task = {.position = (uint32_t)job->tasks.count};

    spelling_check(object, map,
                   "name replicas minAvailable template policies topologyPolicy maxRetry dependsOn "
                   "partitionPolicy");
    spelling_check(object, template, "metadata spec");
    task.replicas = (uint32_t)field_int32(object, map, "replicas", 0, 0);
    task.minimum = (uint32_t)field_int32(object, map, "minAvailable", 0, (int32_t)task.replicas);
    task.member = member_read(object, spec, read_labels(object, gang, metadata, role));
    task.member->pod->role = object_keep(object, role);
    task.has_own_class = *task.member->priority_class != '\0';
    if (!task.has_own_class)
        task.member->priority_class = gang->priority_class;
    volcano_read_pod_marks(object, metadata, object->metadata, task.member);
    if (job->state == VOLCANO_JOB_WAITING) {
        placement_warn(object, spec);
        object_warn_of(object, map, "partitionPolicy", WARN_SUBGROUPS);
    }
    VECTOR_PUSH(object->draft->index, &job->tasks, task);
}

static void read_tasks(struct object *object, struct gang *gang, const struct value *spec)
{
    const struct value *tasks = field_list(object, spec, "tasks", VALUE_MAP);
    struct names roles = {.arena = object->draft->scratch};

    field_require(object, spec, "tasks");
    for (uint32_t i = 0; i < tasks->count; i++) {
        const char *role = field_name(object, &tasks->items[i], "name");
        bool is_new;

        if (*role == '\0')
            role = arena_printf(object->draft->scratch, "default%u", i);
        names_intern(&roles, role, &is_new);
        if (is_new)
            read_task(object, gang, &tasks->items[i], role);
        else
            object_refuse(object, &tasks->items[i], "name", "another task is called \"%s\"", role);
    }
}

static void read_minima(struct object *object, const struct gang *gang, const struct value *spec)
{
    const struct volcano_job *job = gang->volcano->job;
    pb_group *group = gang->workload->group;
    int64_t sum = 0;

    group->role_minima = ARENA_ARRAY(object->draft->arena, pb_role_minimum *, job->tasks.count);
    VECTOR_EACH (task, &job->tasks) {
        pb_role_minimum *minimum = PB_NEW(object->draft->arena, role_minimum);

        minimum->role = task->member->pod->role;
        minimum->min_pods = task->minimum;
        group->role_minima[group->n_role_minima++] = minimum;
        sum += task->minimum;
    }
    group->min_pods = (uint32_t)field_int32(object, spec, "minAvailable", 0, 0);
    if (group->min_pods == 0)
        group->min_pods = (uint32_t)amount_min(sum, INT32_MAX);
}

static enum volcano_job_state read_state(struct object *object, const struct value *spec)
{
    const struct value *status = field_map(object, object->root, "status");
    const char *phase = field_string(object, field_map(object, status, "state"), "phase");
    const char *scheduler = field_string(object, spec, "schedulerName");

    if (value_get(object->metadata, "deletionTimestamp") != NULL ||
        (*phase != '\0' && !words_include("Pending Restarting Running", phase)))
        return VOLCANO_JOB_OVER;
    if (*scheduler != '\0' && !text_equal(scheduler, VOLCANO_SCHEDULER)) {
        object_warn_of(object, spec, "schedulerName", WARN_OTHER_SCHEDULER);
        return VOLCANO_JOB_OVER;
    }
    return text_equal(phase, "Running") ? VOLCANO_JOB_STARTED : VOLCANO_JOB_WAITING;
}

static void warn_of_unhonoured(struct object *object, const struct value *spec)
{
    const struct value *volumes = field_list(object, spec, "volumes", VALUE_MAP);

    object_warn_of(object, spec, "networkTopology", WARN_NETWORK_TOPOLOGY);
    for (uint32_t i = 0; i < volumes->count; i++) {
        object_warn_of(object, &volumes->items[i], "volumeClaim", WARN_VOLUMES);
        object_warn_of(object, &volumes->items[i], "volumeClaimName", WARN_VOLUMES);
    }
}

void volcano_read_job(struct object *object)
{
    struct object for_kueue = *object;
    struct gang *gang = gang_define(object, GANG_VOLCANO_JOB);

    if (gang == NULL)
        return;
    jobs_notice(&for_kueue);
    field_require(object, object->root, "spec");

    const struct value *spec = field_map(object, object->root, "spec");
    spelling_check(object, spec,
                   "tasks minAvailable queue priorityClassName schedulerName volumes policies "
                   "plugins runningEstimate maxRetry ttlSecondsAfterFinished minSuccess "
                   "networkTopology");
    volcano_read_queue_name(object, gang, spec, "queue");
    volcano_read_group_marks(object, gang->workload->group);
    gang->workload->group->max_wait_ms = volcano_max_wait_ms(object_marks(object, "annotations"));
    gang->workload->job_uid = gang->workload->uid;
    gang->priority_class = roster_keep(object, field_name(object, spec, "priorityClassName"));
    gang->volcano->job = ARENA_NEW(object->draft->index, struct volcano_job);
    gang->volcano->job->state = read_state(object, spec);
    read_tasks(object, gang, spec);
    read_minima(object, gang, spec);
    if (gang->volcano->job->state == VOLCANO_JOB_WAITING)
        warn_of_unhonoured(object, spec);
}
