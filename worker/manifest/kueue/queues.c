/* ResourceFlavor, Cohort, ClusterQueue and LocalQueue. */
#include "base/text.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kueue/kueue.h"
#include "manifest/spelling.h"

enum stop_policy {
    STOP_NONE,
    STOP_HOLD,
    STOP_DRAIN,
};

enum search {
    SEARCH_MAY_STOP,
    SEARCH_TRY_NEXT,
};

enum preference {
    PREFER_UNSTATED,
    PREFER_BORROWING,
    PREFER_PREEMPTION,
};

static const struct choice stop_policies[] = {
    {"None", STOP_NONE}, {"Hold", STOP_HOLD}, {"HoldAndDrain", STOP_DRAIN}, {NULL, STOP_NONE}};

static const struct choice strict_fifo[] = {
    {"BestEffortFIFO", false}, {"StrictFIFO", true}, {NULL, false}};

static const struct choice when_can_borrow[] = {
    {"MayStopSearch", SEARCH_MAY_STOP},
    {"TryNextFlavor", SEARCH_TRY_NEXT},
    {NULL, SEARCH_MAY_STOP},
};

static const struct choice when_can_preempt[] = {
    {"MayStopSearch", SEARCH_MAY_STOP},
    {"TryNextFlavor", SEARCH_TRY_NEXT},
    {NULL, SEARCH_TRY_NEXT},
};

static const struct choice when_can_borrow_v1beta1[] = {
    {"MayStopSearch", SEARCH_MAY_STOP},
    {"Borrow", SEARCH_MAY_STOP},
    {"TryNextFlavor", SEARCH_TRY_NEXT},
    {NULL, SEARCH_MAY_STOP},
};

static const struct choice when_can_preempt_v1beta1[] = {
    {"MayStopSearch", SEARCH_MAY_STOP},
    {"Preempt", SEARCH_MAY_STOP},
    {"TryNextFlavor", SEARCH_TRY_NEXT},
    {NULL, SEARCH_TRY_NEXT},
};

static const struct choice preferences[] = {
    {"BorrowingOverPreemption", PREFER_BORROWING},
    {"PreemptionOverBorrowing", PREFER_PREEMPTION},
    {NULL, PREFER_UNSTATED},
};

static const struct choice within_queue[] = {
    {"Never", PB_ENUM(PREEMPTION, UNSPECIFIED)},
    {"LowerPriority", PB_ENUM(PREEMPTION, LOWER_PRIORITY)},
    {"LowerOrNewerEqualPriority", PB_ENUM(PREEMPTION, LOWER_OR_NEWER_EQUAL_PRIORITY)},
    {0},
};

static const struct choice within_cohort[] = {
    {"Never", PB_ENUM(PREEMPTION, UNSPECIFIED)},
    {"LowerPriority", PB_ENUM(PREEMPTION, LOWER_PRIORITY)},
    {"Any", PB_ENUM(PREEMPTION, ANY)},
    {0},
};

static const struct choice while_borrowing[] = {
    {"Never", false}, {"LowerPriority", true}, {NULL, false}};

static bool is_v1beta1(const struct object *object)
{
    return text_equal(object->version, "v1beta1");
}

static const struct value *spec_with(struct object *object, const char *fields)
{
    const struct value *spec = field_map(object, object->root, "spec");

    spelling_check(object, spec, fields);
    return spec;
}

void kueue_read_flavor(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = spec_with(object, "nodeLabels nodeTaints tolerations topologyName");
    pb_flavor *flavor = object_define(object, &draft->flavors, draft_flavor(draft, object->name));

    if (flavor == NULL)
        return;
    flavor->missing = false;
    flavor->node_labels = field_labels(object, spec, "nodeLabels", &flavor->n_node_labels);
    flavor->node_taints = field_taints(object, spec, "nodeTaints", &flavor->n_node_taints);
    flavor->tolerations = field_tolerations(object, spec, "tolerations", &flavor->n_tolerations);
    object_warn_of(object, spec, "topologyName", WARN_TOPOLOGY);
}

/* What cohorts and queues have in common. Returns NULL for a duplicate. */
static pb_queue *read_tree_node(struct object *object, const struct value *spec, uint32_t number,
                                const char *parent_key)
{
    struct draft *draft = object->draft;
    pb_queue *queue = object_define(object, &draft->queues, number);
    const char *parent = field_name(object, spec, parent_key);
    const struct value *fair_sharing = field_map(object, spec, "fairSharing");
    const struct value *weight = value_get(fair_sharing, "weight");

    if (queue == NULL)
        return NULL;
    draft->dialect = "kueue";
    queue->missing = false;
    if (*parent != '\0') {
        PB_SET(queue, parent, draft_cohort(draft, parent));
        draft->queues.entries.items[number].parent_line = value_get(spec, parent_key)->line;
    }
    if (weight != NULL)
        PB_SET(queue, weight, quantity_to_double(scalar_quantity(object, weight)));
    spelling_check(object, fair_sharing, "weight");
    kueue_read_quotas(object, spec, parent_key, queue);
    return queue;
}

void kueue_read_cohort(struct object *object)
{
    const struct value *spec = spec_with(object, "parentName resourceGroups fairSharing parent");
    const bool has_old_key = value_get(spec, "parent") != NULL;

    if (has_old_key && !text_equal(object->version, "v1alpha1"))
        object_refuse(object, spec, "parent", "is called parentName in %s", object->version);
    read_tree_node(object, spec, draft_cohort(object->draft, object->name),
                   has_old_key ? "parent" : "parentName");
}

static bool is_stopped(struct object *object, const struct value *spec)
{
    const int policy = field_choice(object, spec, "stopPolicy", stop_policies);

    if (policy == STOP_DRAIN)
        object_warn(object, WARN_DRAIN);
    return policy != STOP_NONE;
}

static void read_fungibility(struct object *object, const struct value *map, pb_queue *queue)
{
    const bool old = is_v1beta1(object);
    const int borrow =
        field_choice(object, map, "whenCanBorrow", old ? when_can_borrow_v1beta1 : when_can_borrow);
    const int preempt = field_choice(object, map, "whenCanPreempt",
                                     old ? when_can_preempt_v1beta1 : when_can_preempt);
    const int preference = field_choice(object, map, "preference", preferences);

    spelling_check(object, map, "whenCanBorrow whenCanPreempt preference");
    if (preference != PREFER_UNSTATED && (borrow != SEARCH_TRY_NEXT || preempt != SEARCH_TRY_NEXT))
        object_refuse(object, map, "preference",
                      "needs both whenCanBorrow and whenCanPreempt to be TryNextFlavor");
    queue->try_next_before_borrowing = borrow == SEARCH_TRY_NEXT;
    queue->preempt_before_trying_next = preempt == SEARCH_MAY_STOP;
    queue->prefer_preempting_to_borrowing = preference == PREFER_PREEMPTION;
}

static void read_preemption(struct object *object, const struct value *map, pb_queue *queue)
{
    const struct value *borrowing = field_map(object, map, "borrowWithinCohort");

    spelling_check(object, map, "withinClusterQueue reclaimWithinCohort borrowWithinCohort");
    spelling_check(object, borrowing, "policy maxPriorityThreshold");
    queue->preempt_within_queue = field_choice(object, map, "withinClusterQueue", within_queue);
    queue->reclaim_within_cohort = field_choice(object, map, "reclaimWithinCohort", within_cohort);
    queue->preempt_while_borrowing = field_choice(object, borrowing, "policy", while_borrowing);
    if (value_get(borrowing, "maxPriorityThreshold") != NULL)
        PB_SET(queue, max_priority_threshold,
               field_int32(object, borrowing, "maxPriorityThreshold", INT32_MIN, 0));
    if (queue->preempt_while_borrowing &&
        queue->reclaim_within_cohort == PB_ENUM(PREEMPTION, UNSPECIFIED))
        object_refuse(object, borrowing, "policy",
                      "needs reclaimWithinCohort to be LowerPriority or Any");
}

void kueue_read_cluster_queue(struct object *object)
{
    const char *cohort_key = is_v1beta1(object) ? "cohort" : "cohortName";
    const char *other_key = is_v1beta1(object) ? "cohortName" : "cohort";
    const struct value *spec = spec_with(
        object,
        "resourceGroups namespaceSelector cohortName cohort preemption queueingStrategy stopPolicy "
        "flavorFungibility fairSharing admissionChecks admissionChecksStrategy admissionScope "
        "concurrentAdmissionPolicy");

    /* Skipping the other version's spelling would silently take the queue out of its cohort. */
    if (value_get(spec, other_key) != NULL)
        object_refuse(object, spec, other_key, "is called %s in %s", cohort_key, object->version);

    pb_queue *queue =
        read_tree_node(object, spec, draft_queue(object->draft, object->name), cohort_key);
    if (queue == NULL)
        return;
    /* A deleted queue lingers until its last workload ends, and admits nothing meanwhile. */
    queue->stopped = is_stopped(object, spec) ||
                     field_time_ms(object, object->metadata, "deletionTimestamp") != 0;
    queue->strict_fifo = field_choice(object, spec, "queueingStrategy", strict_fifo);
    queue->namespace_selector = field_label_selector(object, spec, "namespaceSelector");
    if (value_get(spec, "namespaceSelector") == NULL)
        object_note(
            object, spec != NULL ? spec : object->root, "namespaceSelector", "NoNamespaceSelector",
            "is absent, which matches no namespace, so the queue admits nothing; {} matches all");
    read_fungibility(object, field_map(object, spec, "flavorFungibility"), queue);
    read_preemption(object, field_map(object, spec, "preemption"), queue);

    object_warn_of(object, spec, "admissionChecks", WARN_ADMISSION_CHECKS);
    object_warn_of(object, spec, "admissionChecksStrategy", WARN_ADMISSION_CHECKS);
    object_warn_of(object, spec, "concurrentAdmissionPolicy", WARN_CONCURRENT_ADMISSION);
    if (text_equal(field_string(object, field_map(object, spec, "admissionScope"), "admissionMode"),
                   "UsageBasedAdmissionFairSharing"))
        object_warn(object, WARN_ADMISSION_FAIR_SHARING);
}

void kueue_read_local_queue(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = spec_with(object, "clusterQueue stopPolicy fairSharing");
    const char *cluster_queue = field_name(object, spec, "clusterQueue");
    pb_local_queue *queue = object_define(
        object, &draft->local_queues, draft_local_queue(draft, object->namespace, object->name));

    if (queue == NULL)
        return;
    draft->dialect = "kueue";
    queue->stopped = is_stopped(object, spec);

    /* Kueue's API accepts one that leads nowhere. It is then as good as missing. */
    queue->missing = *cluster_queue == '\0';
    if (queue->missing) {
        object_note(object, spec != NULL ? spec : object->root, "clusterQueue",
                    kueue_cluster_queues.code, "is absent, so nothing is admitted this way");
        return;
    }
    queue->queue = draft_queue(draft, cluster_queue);
    object_refer(object, spec, "clusterQueue", &kueue_cluster_queues, &draft->queues, queue->queue);
}
