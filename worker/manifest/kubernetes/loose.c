/* Pods in no gang. Only berth's own profiles place or evict them, so a pending one must not spoil
 * the input for the others: its problems are held until the input ends, and are then warnings. It
 * is listed only if it has a workload or stands alone. */
#include "manifest/jobs/jobs.h"
#include "manifest/kai/kai.h"
#include "manifest/kinds.h"
#include "manifest/kubernetes/placement.h"
#include "manifest/kubernetes/roster.h"
#include "manifest/spelling.h"

struct loose {
    struct member *member;
    struct kin kin;
    bool may_stand_alone;
    pb_gpu_share *gpu_share; /* or NULL */
    struct problem_list problems;
};

/* While the input is read */

static bool is_for_berth(const struct object *pod)
{
    const char *scheduler = value_text(value_get(pod->root, "spec"), "schedulerName");

    return *scheduler == '\0' || words_include("default-scheduler berth", scheduler);
}

/* A DaemonSet's pod, or the mirror of a static one. Evicted, it would come straight back. */
static bool belongs_to_its_node(const struct object *pod)
{
    const char *controller = value_text(object_controller(pod), "kind");

    return text_equal(controller, "DaemonSet") || text_equal(controller, "Node") ||
           value_get(object_marks(pod, "annotations"), "kubernetes.io/config.mirror") != NULL;
}

/* Its AppWrapper is decided as a whole. */
static bool is_dispatched_by_mcad(const struct object *pod)
{
    return value_get(object_marks(pod, "labels"), "appwrapper.mcad.ibm.com") != NULL;
}

static void enrol(struct object *object, struct loose *loose, struct member *member)
{
    struct draft *draft = object->draft;
    const struct value *annotations = object_marks(object, "annotations");
    pb_gpu_share share = BERTH__V1__GPU_SHARE__INIT;
    const char *problem = kai_parse_gpu_share(object, annotations, &share);

    if (problem != NULL)
        object_warn_at(object, annotations, WARN_GPU_SHARE, problem);
    if (share.gpu_count > 0)
        loose->gpu_share = arena_copy(draft->index, &share, sizeof share);
    loose->member = member;
    loose->kin = kin_read(object);
    loose->may_stand_alone = is_for_berth(object) && !belongs_to_its_node(object) &&
                             !is_dispatched_by_mcad(object) &&
                             !kai_is_reservation(draft, member->pod);
    member->kin = &loose->kin;
    VECTOR_PUSH(draft->index, &roster_of(draft)->loose, loose);
}

void loose_note_placed(struct object *object, struct member *member)
{
    struct loose *loose = ARENA_NEW(object->draft->index, struct loose);
    struct object aside = *object;

    aside.held = &loose->problems;
    aside.table = NULL;
    enrol(&aside, loose, member);
}

struct member *loose_read_pending(struct object *object)
{
    struct draft *draft = object->draft;
    const char *phase = value_text(value_get(object->root, "status"), "phase");

    if (belongs_to_its_node(object) || !(is_for_berth(object) || kin_is_likely(object)) ||
        text_equal(phase, "Succeeded") || text_equal(phase, "Failed"))
        return NULL;

    struct loose *loose = ARENA_NEW(draft->index, struct loose);
    struct object aside = *object;
    aside.held = &loose->problems;
    if (!kinds_give_name(&aside, SCOPE_NAMESPACE))
        return NULL;
    spelling_check_some(&aside, aside.root, "spec status");
    enrol(&aside, loose, member_read_unlisted(&aside));
    placement_warn(&aside, value_get(aside.root, "spec"));

    struct table *names = &roster_of(draft)->loose_names;
    const size_t known = names->entries.count;
    const uint32_t number = table_enter(draft, names, aside.namespace, aside.name);
    names->entries.items[number].message = number == known ? loose : NULL;
    return loose->member;
}

/* The end of the input */

static void warn_if_on_nodes(struct draft *draft, struct problem problem)
{
    if (problem.warning == WARN_NONE)
        problem.warning = WARN_POD;
    if (draft->roster->has_nodes)
        problems_report(&draft->problems, draft->scratch, &problem);
}

static void leave_out(struct draft *draft, const struct loose *loose, const char *why)
{
    struct problem problem = loose->member->self;

    problem.what = why;
    warn_if_on_nodes(draft, problem);
}

/* Whole GPUs stay in the request, as the profiles that see no share count them. */
static void add_gpu_share(struct draft *draft, const struct loose *loose)
{
    const struct arena_mark mark = arena_mark(draft->arena);
    pb_pod *pod = loose->member->pod;
    pb_pod_shape *shape = draft_copy_shape(draft, pod->shape);

    shape->gpu_share = arena_copy(draft->arena, loose->gpu_share, sizeof *loose->gpu_share);
    pod->shape = draft_shape(draft, shape, mark);
    kai_find_gpu_ids(draft, pod);
}

/* Returns whether it takes part. */
static bool settle(struct draft *draft, struct lineage *lineage, const struct loose *loose)
{
    pb_pod *pod = loose->member->pod;

    lineage_adopt(lineage, &loose->kin, pod);
    pod->standalone = loose->may_stand_alone && !PB_HAS(pod, workload);
    if (!pod->standalone && !PB_HAS(pod, workload))
        return false;
    if (loose->gpu_share != NULL)
        add_gpu_share(draft, loose);
    return true;
}

static const struct problem *first_refusal(const struct loose *loose)
{
    VECTOR_EACH (problem, &loose->problems) {
        if (problem->warning == WARN_NONE)
            return problem;
    }
    return NULL;
}

/* Of pods with one name none is taken, so that their order does not count. */
static bool has_namesake(struct draft *draft, const struct problem *self)
{
    return table_find(draft, &draft->roster->loose_names, self->namespace, self->name) == NULL ||
           table_defines(draft, &draft->listed_pods, self->namespace, self->name);
}

static void list(struct draft *draft, const struct member *member)
{
    const uint32_t number =
        table_enter(draft, &draft->listed_pods, member->self.namespace, member->self.name);

    draft->listed_pods.entries.items[number] = (struct entry){member->pod, member->self.place};
}

/* The workload speaks for a pod that has one. */
static void finish_pending(struct draft *draft, struct lineage *lineage, const struct loose *loose)
{
    struct member *member = loose->member;
    const struct problem *refusal = first_refusal(loose);
    const char *why = member_complete(draft, member);

    if (!settle(draft, lineage, loose))
        return;
    if (refusal != NULL) {
        warn_if_on_nodes(draft, *refusal);
    } else if (has_namesake(draft, &member->self)) {
        leave_out(draft, loose, "another pod has its name");
    } else if (!member->pod->standalone) {
        list(draft, member);
    } else if (why != NULL) {
        leave_out(draft, loose, why);
    } else {
        list(draft, member);
        VECTOR_EACH (problem, &loose->problems)
            warn_if_on_nodes(draft, *problem);
    }
}

void loose_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    struct lineage *lineage = lineage_trace(draft);

    VECTOR_EACH (loose, &roster_of(draft)->loose) {
        if (PB_HAS((*loose)->member->pod, node))
            settle(draft, lineage, *loose);
        else
            finish_pending(draft, lineage, *loose);
        arena_rewind(draft->scratch, mark);
    }
    VECTOR_EACH (problem, &draft->node_warnings) {
        if (problem->warning != WARN_NONE)
            warn_if_on_nodes(draft, *problem);
        arena_rewind(draft->scratch, mark);
    }
}
