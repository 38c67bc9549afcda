/* Workload: its pod sets, and from its status whether it runs and what it holds. */
#include "base/text.h"
#include "manifest/jobs/jobs.h"
#include "manifest/kubernetes/pod.h"
#include "manifest/kueue/kueue.h"
#include "manifest/kueue/marks.h"
#include "manifest/naming.h"
#include "manifest/spelling.h"

/* The conditions that are true; NULL for the others. */
struct conditions {
    const struct value *finished;
    const struct value *quota_reserved;
    const struct value *evicted;
};

struct workload_reading {
    struct object *object;
    pb_workload *workload;
    const struct value *status;
    struct names pod_set_names; /* numbered as workload->pod_sets are */
    uint32_t *full_counts;      /* before reclaimable pods are taken off */
    bool has_min_count;
    struct problem_list *node_warnings; /* NULL if it is running */
};

static struct conditions read_conditions(struct object *object, const struct value *status)
{
    const struct value *list = field_list(object, status, "conditions", VALUE_MAP);
    struct conditions conditions = {0};

    for (uint32_t i = 0; i < list->count; i++) {
        const struct value *condition = &list->items[i];
        const char *type = field_string(object, condition, "type");

        if (text_equal(field_string(object, condition, "status"), "Unknown") ||
            !field_bool(object, condition, "status", false))
            continue;
        if (text_equal(type, "Finished"))
            conditions.finished = condition;
        else if (text_equal(type, "QuotaReserved"))
            conditions.quota_reserved = condition;
        else if (text_equal(type, "Evicted"))
            conditions.evicted = condition;
    }
    return conditions;
}

/* Pod sets */

static const char *pod_set_name(struct object *object, const struct value *map)
{
    const char *name = field_name(object, map, "name");

    return *name != '\0' ? name : "main";
}

static void read_min_count(struct workload_reading *reading, const struct value *map,
                           pb_pod_set *set)
{
    struct object *object = reading->object;

    if (value_get(map, "minCount") == NULL)
        return;
    PB_SET(set, min_count, (uint32_t)field_int32(object, map, "minCount", 0, 0));
    if (set->min_count > set->count)
        object_refuse(object, map, "minCount", "is more than the count of %u", set->count);
    if (reading->has_min_count)
        object_refuse(object, map, "minCount", "only one pod set may have it");
    reading->has_min_count = true;
}

/* Kueue notes the pods' index labels here even where no topology is asked for. */
static void notice_topology(struct object *object, const struct value *request)
{
    static const char *const asks[] = {"required", "preferred", "podSetGroupName",
                                       "podSetSliceRequiredTopology"};

    for (size_t i = 0; request != NULL && i < COUNT_OF(asks); i++)
        object_warn_of(object, request, asks[i], WARN_TOPOLOGY);
}

static void read_pod_set(struct workload_reading *reading, const struct value *map)
{
    struct object *object = reading->object;
    pb_workload *workload = reading->workload;
    const char *name = pod_set_name(object, map);
    bool added;

    names_intern(&reading->pod_set_names, name, &added);
    if (!added) {
        object_refuse(object, map, "name", "another pod set is also called \"%s\"", name);
        return;
    }

    pb_pod_set *set = PB_NEW(object->draft->arena, pod_set);
    set->name = object_keep(object, name);
    set->count = (uint32_t)field_int32(object, map, "count", 0, 1);
    read_min_count(reading, map, set);
    notice_topology(object, value_get(map, "topologyRequest"));

    spelling_check(object, map, "name count minCount template topologyRequest");

    const struct value *template = field_map(object, map, "template");
    field_require(object, map, "template");
    spelling_check(object, template, "metadata spec");
    kueue_set_template(set,
                       kueue_read_template(object, template,
                                           (struct pod_source){field_map(object, template, "spec")},
                                           NULL, reading->node_warnings));
    reading->full_counts[workload->n_pod_sets] = set->count;
    workload->pod_sets[workload->n_pod_sets++] = set;
}

static void read_pod_sets(struct workload_reading *reading, const struct value *spec)
{
    struct object *object = reading->object;
    const struct value *list = field_list(object, spec, "podSets", VALUE_MAP);

    field_require(object, spec, "podSets");
    reading->workload->pod_sets = ARENA_ARRAY(object->draft->arena, pb_pod_set *, list->count);
    reading->full_counts = ARENA_ARRAY(object->draft->scratch, uint32_t, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        read_pod_set(reading, &list->items[i]);
}

/* The number of the pod set that an entry of the status is about, or NO_NAME. */
static uint32_t find_pod_set(struct workload_reading *reading, const struct value *entry)
{
    const char *name = pod_set_name(reading->object, entry);
    const uint32_t number = names_find(&reading->pod_set_names, name);

    if (number == NO_NAME)
        object_refuse(reading->object, entry, "name", "there is no pod set \"%s\"", name);
    return number;
}

static void subtract_reclaimable_pods(struct workload_reading *reading)
{
    struct object *object = reading->object;
    const struct value *list = field_list(object, reading->status, "reclaimablePods", VALUE_MAP);

    for (uint32_t i = 0; i < list->count; i++) {
        const uint32_t number = find_pod_set(reading, &list->items[i]);
        if (number == NO_NAME)
            continue;

        pb_pod_set *set = reading->workload->pod_sets[number];
        const uint32_t done = (uint32_t)field_int32(object, &list->items[i], "count", 0, 0);
        if (done > set->count)
            object_refuse(object, &list->items[i], "count", "is more than the pod set's %u",
                          set->count);
        else
            set->count -= done;
        if (PB_HAS(set, min_count) && set->min_count > set->count)
            set->min_count = set->count;
    }
}

/* Admission */

static void read_assignment(struct workload_reading *reading, const struct value *assignment,
                            pb_admission *admission)
{
    struct object *object = reading->object;
    const struct value *usage = field_members(object, assignment, "resourceUsage");
    const struct value *flavors = field_members(object, assignment, "flavors");
    const uint32_t number = find_pod_set(reading, assignment);
    if (number == NO_NAME)
        return;

    spelling_check_some(object, assignment, "name flavors resourceUsage count");

    const int64_t left = reading->workload->pod_sets[number]->count;
    const int64_t granted =
        field_int32(object, assignment, "count", 0, (int32_t)reading->full_counts[number]);
    for (uint32_t i = 0; i < usage->count; i++) {
        const char *resource = usage->items[i].key;
        const char *flavor = scalar_string(object, members_find(flavors, resource));
        const int64_t amount =
            quantity_to_amount(scalar_quantity(object, &usage->items[i]), resource);

        if (*flavor == '\0')
            continue; /* it is in nobody's quota */
        admission->flavors[admission->n_flavors++] = draft_flavor(object->draft, flavor);
        admission->resources[admission->n_resources++] = draft_resource(object->draft, resource);
        admission->amounts[admission->n_amounts++] =
            left < granted ? amount / granted * left : amount;
    }
}

static pb_admission *read_admission(struct workload_reading *reading,
                                    const struct conditions *conditions)
{
    struct object *object = reading->object;
    struct arena *arena = object->draft->arena;
    const struct value *map = field_map(object, reading->status, "admission");
    const struct value *assignments = field_list(object, map, "podSetAssignments", VALUE_MAP);
    pb_admission *admission = PB_NEW(arena, admission);
    size_t cells = 0;

    if (map == NULL)
        object_refuse(object, reading->status, "admission", "is missing, yet quota is reserved");
    field_require(object, map, "clusterQueue");
    admission->queue = draft_queue(object->draft, field_name(object, map, "clusterQueue"));
    object_refer(object, map, "clusterQueue", &kueue_cluster_queues, &object->draft->queues,
                 admission->queue);
    spelling_check(object, map, "clusterQueue podSetAssignments");
    admission->started_ms = field_time_ms(object, conditions->quota_reserved, "lastTransitionTime");
    admission->evicted = conditions->evicted != NULL;

    for (uint32_t i = 0; i < assignments->count; i++) {
        const struct value *usage = value_get(&assignments->items[i], "resourceUsage");

        cells += usage != NULL ? usage->count : 0;
    }
    admission->flavors = ARENA_ARRAY(arena, uint32_t, cells);
    admission->resources = ARENA_ARRAY(arena, uint32_t, cells);
    admission->amounts = ARENA_ARRAY(arena, int64_t, cells);
    for (uint32_t i = 0; i < assignments->count; i++)
        read_assignment(reading, &assignments->items[i], admission);
    return admission;
}

/* The workload itself */

/* After these evictions it goes to the back of the line; after others it keeps its place. */
static int64_t requeue_time_ms(struct object *object, const struct value *evicted)
{
    const char *reason = field_string(object, evicted, "reason");

    if (text_equal(reason, "PodsReadyTimeout") || text_equal(reason, "AdmissionCheck"))
        return field_time_ms(object, evicted, "lastTransitionTime");
    return 0;
}

static void read_metadata(struct object *object, pb_workload *workload)
{
    const struct value *metadata = object->metadata;
    const struct value *labels = field_map(object, metadata, "labels");
    const struct value *owners = field_list(object, metadata, "ownerReferences", VALUE_MAP);
    const struct value *job = owners->count == 1 ? owners->items : object_controller(object);

    workload->uid = object_keep(object, field_string(object, metadata, "uid"));
    workload->job_uid = object_keep(object, field_string(object, labels, MARK_JOB_UID));
    workload->job_name = object_keep(object, field_string(object, job, "name"));
    workload->created_ms = field_time_ms(object, metadata, "creationTimestamp");
    workload->debug_priority = object_debug_priority(object);
    object_warn_of(object, value_get(metadata, "annotations"),
                   "kueue.x-k8s.io/workload-slice-replacement-for", WARN_ELASTIC_WORKLOADS);
}

/* Kueue has always looked the class up, but people who write a Workload may leave that out. */
static void read_priority(struct object *object, const struct value *spec, pb_workload *workload)
{
    workload->priority = field_int32(object, spec, "priority", INT32_MIN, 0);
    if (value_get(spec, "priority") != NULL)
        return;

    const struct value *reference = field_map(object, spec, "priorityClassRef");
    const char *name = reference != NULL ? field_name(object, reference, "name")
                                         : field_name(object, spec, "priorityClassName");
    const bool is_kueues =
        text_equal(field_string(object, reference, "kind"), "WorkloadPriorityClass") ||
        text_equal(field_string(object, spec, "priorityClassSource"),
                   "kueue.x-k8s.io/workloadpriorityclass");
    if (*name != '\0')
        kueue_rank_later(object, workload, is_kueues ? "WorkloadPriorityClass" : "PriorityClass",
                         name);
}

static void read_spec(struct workload_reading *reading, const struct value *spec)
{
    struct object *object = reading->object;
    pb_workload *workload = reading->workload;
    const char *queue = field_name(object, spec, "queueName");

    spelling_check(object, spec,
                   "podSets queueName priority active priorityClassRef priorityClassName "
                   "priorityClassSource maximumExecutionTimeSeconds preemptionGates");
    if (*queue != '\0') {
        kueue_submit(object->draft, workload, queue, NULL);
        object_refer(object, spec, "queueName", &kueue_local_queues, &object->draft->local_queues,
                     workload->local_queue);
    }
    read_priority(object, spec, workload);
    workload->max_run_ms = field_seconds_ms(object, spec, "maximumExecutionTimeSeconds");
    workload->inactive =
        !field_bool(object, spec, "active", true) ||
        !value_is_empty(value_get(value_get(object->metadata, "annotations"), MARK_GATED_BY));
    read_pod_sets(reading, spec);
    object_warn_of(object, spec, "preemptionGates", WARN_PREEMPTION_GATES);
}

static void read_workload(struct workload_reading *reading, const struct conditions *conditions)
{
    struct object *object = reading->object;
    pb_workload *workload = reading->workload;

    field_require(object, object->root, "spec");
    spelling_check_some(object, reading->status, "conditions admission reclaimablePods");
    read_metadata(object, workload);
    read_spec(reading, field_map(object, object->root, "spec"));
    subtract_reclaimable_pods(reading);
    workload->requeued_ms = requeue_time_ms(object, conditions->evicted);
    if (conditions->quota_reserved != NULL)
        workload->admission = read_admission(reading, conditions);
    else
        object_warn_of(object, value_get(reading->status, "requeueState"), "requeueAt",
                       WARN_REQUEUE_BACKOFF);
}

static void name_later(struct object *object, pb_workload *workload)
{
    struct draft *draft = object->draft;
    const struct problem self = object_locate_name(object);
    struct problem *origin = ARENA_NEW(draft->index, struct problem);

    *origin = problem_copy(draft->index, &self);
    naming_add(draft, &(struct nameless){workload, origin->name, true, origin});
}

/* Returns NULL for a duplicate. */
static pb_workload *new_workload(struct object *object)
{
    struct draft *draft = object->draft;

    if (!object->generated)
        return object_define(object, &draft->workloads,
                             draft_workload(draft, object->namespace, object->name));

    pb_workload *workload = PB_NEW(draft->arena, workload);
    workload->namespace_ = draft_namespace(draft, object->namespace);
    return workload;
}

void kueue_read_workload(struct object *object)
{
    const struct value *status = field_map(object, object->root, "status");
    const struct conditions conditions = read_conditions(object, status);
    pb_workload *workload = conditions.finished == NULL ? new_workload(object) : NULL;

    jobs_note_workload(object, workload);
    if (workload == NULL)
        return;

    struct workload_reading reading = {object, workload, status, {.arena = object->draft->scratch}};
    if (conditions.quota_reserved == NULL)
        reading.node_warnings = &object->draft->node_warnings;
    read_workload(&reading, &conditions);
    if (object->refused) { /* what is left must be fit for the engine, as a check goes on */
        workload->n_pod_sets = 0;
        workload->admission = NULL;
        workload->problem = pb_string("it has been refused");
    } else if (object->generated) {
        name_later(object, workload);
    }
}
