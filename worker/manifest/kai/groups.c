/* PodGroups, and what all of KAI's gangs have in common. */
#include "base/amount.h"
#include "base/timestamp.h"
#include "manifest/kai/parts.h"
#include "manifest/kinds.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/kubernetes/templates.h"
#include "manifest/spelling.h"

#define LAST_START "kai.scheduler/last-start-timestamp"
#define STALE_SINCE "kai.scheduler/stale-podgroup-timestamp"

enum {
    DEFAULT_PRIORITY = 50,
    LEAST_SAFE_PRIORITY = 100, /* from here on a job is not preemptible, unless it says so */
};

struct kai_gang *kai_side(struct draft *draft, struct gang *gang)
{
    if (gang->kai == NULL)
        gang->kai = ARENA_NEW(draft->index, struct kai_gang);
    roster_of(draft)->has_kai = true;
    return gang->kai;
}

enum preemptibility kai_read_preemptibility(struct object *object, const struct value *map,
                                            const char *key)
{
    const char *word = value_text(map, key);

    if (text_equal(word, "preemptible"))
        return PREEMPTIBLE_ALWAYS;
    if (text_equal(word, "non-preemptible"))
        return PREEMPTIBLE_NEVER;
    if (*word != '\0')
        object_note(object, map, key, "ValueIgnored",
                    "is neither preemptible nor non-preemptible, so the priority decides");
    return PREEMPTIBLE_BY_PRIORITY;
}

/* To a snapshot, 0 means "not known". */
static int64_t read_clock(struct object *object, const char *key)
{
    const char *text = object_annotation(object, key);
    int64_t ms;

    if (timestamp_parse(text, &ms))
        return amount_max(ms, 1);
    if (*text != '\0')
        object_note(object, object_marks(object, "annotations"), key, "ValueIgnored",
                    "is no time such as 2026-01-02T15:04:05Z, so it has no effect");
    return 0;
}

/* Sub-groups are not kept apart, but the gang is no smaller than all its leaves together. */
static int64_t sum_sub_groups(struct object *object, const struct value *spec)
{
    const struct value *list = field_list(object, spec, "subGroups", VALUE_MAP);
    struct names parents = {.arena = object->draft->scratch};
    int64_t sum = 0;

    for (uint32_t i = 0; i < list->count; i++)
        names_intern(&parents, value_text(&list->items[i], "parent"), NULL);
    for (uint32_t i = 0; i < list->count; i++) {
        if (names_find(&parents, value_text(&list->items[i], "name")) == NO_NAME)
            sum += field_int32(object, &list->items[i], "minMember", 0, 0);
    }
    return sum;
}

uint32_t kai_min_pods(int64_t wanted)
{
    return (uint32_t)amount_min(amount_max(wanted, 1), INT32_MAX);
}

/* The pod-grouper names a job as an owner, but not as the controller. */
static void note_owners(struct object *object, struct gang *gang)
{
    struct draft *draft = object->draft;
    struct table *owned = &roster_of(draft)->kai_owned;
    const struct value *owners = field_list(object, object->metadata, "ownerReferences", VALUE_MAP);

    for (uint32_t i = 0; i < owners->count; i++) {
        const struct value *owner = &owners->items[i];
        const char *key = owner_key(draft, value_text(owner, "kind"), value_text(owner, "name"));
        const uint32_t number = table_enter(draft, owned, object->namespace, key);
        const struct gang *known = owned->entries.items[number].message;

        if (known == NULL || strcmp(gang->name, known->name) < 0)
            owned->entries.items[number].message = gang;
        if (i == 0)
            gang->workload->job_uid = object_keep(object, field_string(object, owner, "uid"));
    }
}

static void read_pod_group(struct object *object)
{
    const struct value *spec = field_map(object, object->root, "spec");
    struct gang *gang = gang_define(object, GANG_KAI_GROUP);

    if (gang == NULL)
        return;
    spelling_check(object, spec,
                   "minMember queue priorityClassName preemptibility subGroups subgroups "
                   "topologyConstraint markUnschedulable schedulingBackoff parallelism completions "
                   "backoffLimit");
    spelling_check_some(object, object_marks(object, "annotations"), LAST_START " " STALE_SINCE);
    kai_warn_of_group(object, spec);
    note_owners(object, gang);
    kai_side(object->draft, gang)->preemptibility =
        kai_read_preemptibility(object, spec, "preemptibility");
    gang_read_queue(object, gang, spec, "queue", "");
    gang->priority_class = roster_keep(object, field_name(object, spec, "priorityClassName"));

    pb_group *group = gang->workload->group;
    const int32_t min_member = field_int32(object, spec, "minMember", 0, 1);
    group->min_pods = kai_min_pods(amount_max(min_member, sum_sub_groups(object, spec)));
    group->last_started_ms = read_clock(object, LAST_START);
    group->stale_since_ms = read_clock(object, STALE_SINCE);
}

/* The end of the input */

/* The input's own classes go before those that KAI installs. */
static bool find_class(struct draft *draft, const char *name, int32_t *priority)
{
    static const struct choice installed[] = {
        {"train", 50}, {"build-preemptible", 75}, {"build", 100}, {"inference", 125}, {0},
    };
    const struct priority_class *class = pod_priority_class(draft, name);

    if (class != NULL) {
        *priority = class->value;
        return true;
    }
    for (const struct choice *choice = installed; choice->word != NULL; choice++) {
        if (text_equal(choice->word, name)) {
            *priority = choice->meaning;
            return true;
        }
    }
    return false;
}

static int32_t priority_of(struct draft *draft, const struct gang *gang)
{
    const char *fallback = gang->kai->default_class != NULL ? gang->kai->default_class : "";
    int32_t priority = DEFAULT_PRIORITY;

    if (*gang->priority_class != '\0' && find_class(draft, gang->priority_class, &priority))
        return priority;
    gang_note_missing_class(draft, gang);
    find_class(draft, fallback, &priority);
    return priority;
}

static void settle(struct draft *draft, struct gang *gang)
{
    const enum preemptibility preemptibility = gang->kai->preemptibility;
    pb_workload *workload = gang->workload;

    workload->group->dialect = pb_string("kai");
    if (gang->self.place.file == NULL) {
        workload->group->min_pods = 1;
        gang_report_missing(draft, gang);
        return;
    }
    if (*gang->queue != '\0')
        gang_submit(draft, gang, draft_queue_on_terms(draft, gang->queue));
    else
        gang_set_problem(draft, gang, "its PodGroup has no spec.queue");
    workload->priority = priority_of(draft, gang);
    workload->group->preemptable = preemptibility == PREEMPTIBLE_BY_PRIORITY
                                       ? workload->priority < LEAST_SAFE_PRIORITY
                                       : preemptibility == PREEMPTIBLE_ALWAYS;
}

static void check_leaves(struct draft *draft)
{
    const char **children = kai_find_children(draft);

    VECTOR_EACH (item, &roster_of(draft)->in_order) {
        const struct gang *gang = *item;
        const uint32_t queue = gang->workload->queue;
        struct problem problem = gang->queue_field;

        if (gang->kai == NULL || *gang->queue == '\0' || children[queue] == NULL ||
            draft_queue_at(draft, queue)->missing)
            continue;
        problem.what = arena_printf(draft->scratch,
                                    "\"%s\" has queues below it, such as \"%s\", and only jobs in "
                                    "leaf queues are tried",
                                    gang->queue, children[queue]);
        problems_note(&draft->problems, draft->scratch, "InnerQueue", &problem);
    }
}

void kai_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    const struct roster *roster = roster_of(draft);

    if (!roster->has_kai)
        return;
    if (draft->dialect == NULL)
        draft->dialect = "kai";
    kai_finish_queues(draft);
    VECTOR_EACH (member, &roster->members) {
        kai_complete_gpus(draft, *member);
        arena_rewind(draft->scratch, mark);
    }
    VECTOR_EACH (gang, &roster->in_order) {
        if ((*gang)->kai != NULL)
            settle(draft, *gang);
        arena_rewind(draft->scratch, mark);
    }
    if (draft->problems.findings != NULL)
        check_leaves(draft);
    kai_warn_of_nodes(draft);
}

/* Kinds */

static const struct kind scheduling_kinds[] = {
    {"Queue", SCOPE_CLUSTER, kai_read_queue, .versions = "v2"},
    {"PodGroup", SCOPE_NAMESPACE, read_pod_group, .versions = "v2alpha2"},
    {"BindRequest", .notice = kai_notice_bind_request},
    {0},
};

const struct api_group kai_scheduling = {"scheduling.run.ai", "", scheduling_kinds,
                                         .complete = true};
