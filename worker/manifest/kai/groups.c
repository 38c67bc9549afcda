/* PodGroups, and what all of KAI's gangs have in common. */
#include "base/amount.h"
#include "base/timestamp.h"
#include "manifest/kai/parts.h"
#include "manifest/kinds.h"
#include "manifest/kubernetes/classes.h"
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
    object_warn_of(object, spec, "subGroups", WARN_SUBGROUPS);
    object_warn_of(object, spec, "subgroups", WARN_SUBGROUPS);
    kai_side(object->draft, gang)->preemptibility =
        kai_read_preemptibility(object, spec, "preemptibility");
    gang_read_queue(object, gang, spec, "queue", "");
    gang->priority_class = roster_keep(object, field_name(object, spec, "priorityClassName"));

    pb_group *group = gang->workload->group;
    group->min_pods = (uint32_t)amount_max(field_int32(object, spec, "minMember", 0, 1), 1);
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
        if ((*gang)->kai != NULL && !(*gang)->is_void)
            settle(draft, *gang);
        arena_rewind(draft->scratch, mark);
    }
}

/* Kinds */

static const struct kind scheduling_kinds[] = {
    {"Queue", SCOPE_CLUSTER, kai_read_queue, .versions = "v2"},
    {"PodGroup", SCOPE_NAMESPACE, read_pod_group, .versions = "v2alpha2"},
    {"BindRequest"},
    {0},
};

const struct api_group kai_scheduling = {"scheduling.run.ai", "", scheduling_kinds,
                                         .complete = true};
