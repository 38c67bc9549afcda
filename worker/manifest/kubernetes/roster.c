/* Which pods take part, and in what order their references are resolved. */
#include "manifest/kubernetes/roster.h"

#include "base/prefetch.h"
#include "manifest/godel/godel.h"
#include "manifest/kai/kai.h"
#include "manifest/kinds.h"
#include "manifest/kubernetes/budgets.h"
#include "manifest/kubernetes/nodes.h"
#include "manifest/kubernetes/placement.h"
#include "manifest/kubernetes/templates.h"
#include "manifest/references.h"
#include "manifest/spelling.h"
#include "manifest/volcano/volcano.h"

static const struct scheduler {
    const char *name;
    bool (*groups)(const struct object *pod); /* whether the pod names one of its groups */
    void (*enlist)(struct object *pod, struct member *member);
} schedulers[] = {
    {VOLCANO_SCHEDULER, volcano_groups_pod, volcano_enlist},
    {GODEL_SCHEDULER, godel_groups_pod, godel_enlist},
    {KAI_SCHEDULER, kai_groups_pod, kai_enlist},
};

struct roster *roster_of(struct draft *draft)
{
    if (draft->roster == NULL) {
        draft->roster = ARENA_NEW(draft->index, struct roster);
        draft->roster->image_names.arena = draft->index;
    }
    return draft->roster;
}

const char *roster_keep(struct object *object, const char *string)
{
    return *string != '\0' ? arena_strdup(object->draft->index, string) : "";
}

static const struct scheduler *scheduler_named(const char *name)
{
    for (size_t i = 0; name != NULL && i < COUNT_OF(schedulers); i++) {
        if (text_equal(schedulers[i].name, name))
            return &schedulers[i];
    }
    return NULL;
}

bool roster_stands_in_for(const char *scheduler)
{
    return scheduler_named(scheduler) != NULL;
}

static const struct scheduler *scheduler_of_group(const struct object *pod)
{
    for (size_t i = 0; i < COUNT_OF(schedulers); i++) {
        if (schedulers[i].groups(pod))
            return &schedulers[i];
    }
    return NULL;
}

/* A pod of a group counts for it once it is on a node, whoever put it there. */
static const struct scheduler *find_scheduler(struct object *pod, bool is_on_node)
{
    const struct value *name = value_get(value_get(pod->root, "spec"), "schedulerName");
    const struct scheduler *named = scheduler_named(name != NULL ? name->text : NULL);
    const struct scheduler *of_group = scheduler_of_group(pod);

    if (named != NULL || of_group == NULL)
        return named;
    if (is_on_node || value_is_empty(name))
        return of_group;
    object_warn_at(pod, name, WARN_OTHER_SCHEDULER, NULL);
    return NULL;
}

struct member *roster_read_pod(struct object *object)
{
    const struct value *spec = value_get(object->root, "spec");
    const bool is_on_node = !value_is_empty(value_get(spec, "nodeName"));
    const struct scheduler *scheduler = find_scheduler(object, is_on_node);

    if (scheduler == NULL && !is_on_node) {
        kai_notice_stray_label(object);
        return scheduler_of_group(object) == NULL ? loose_read_pending(object) : NULL;
    }
    if (!kinds_give_name(object, SCOPE_NAMESPACE))
        return NULL;
    spelling_check_some(object, object->root, "spec status");

    struct member *member = member_read_pod(object);
    if (member != NULL && scheduler == NULL)
        loose_note_placed(object, member);
    if (member == NULL || scheduler == NULL)
        return member;
    if (!is_on_node && !pod_has_finished(member->pod))
        placement_warn(object, spec);
    scheduler->enlist(object, member);
    return member;
}

void roster_repeat_pod(struct object *object, const struct member *first)
{
    struct member *member = member_repeat_pod(object, first);

    if (member == NULL)
        return;
    if (first->gang->workload->group->lone_pod)
        find_scheduler(object, PB_HAS(member->pod, node))->enlist(object, member);
    else
        gang_add(object->draft, first->gang, member);
}

/* The end of the input */

/* Input with pods and no Node at all is meant to be decided on quota, unless they are in gangs. */
static void check_node(struct draft *draft, const struct member *member)
{
    static const struct referent nodes = {"Node", "MissingNode", "this pod takes up no room"};
    struct problem from = member->self;

    if (!PB_HAS(member->pod, node) || pod_has_finished(member->pod) ||
        (member->gang == NULL && !draft->roster->has_nodes))
        return;
    from.place.line = member->node_line;
    from.field = "spec.nodeName";
    from.warning = WARN_MISSING_NODE;
    references_require(draft, &nodes, &draft->nodes, member->pod->node, &from);
}

/* For a loop that is at this member. */
PREFETCHER void prefetch_member(const struct roster *roster, size_t at)
{
    const size_t step = 4;

    if (at + 2 * step >= roster->members.count)
        return;
    prefetch(roster->members.items[at + 2 * step], sizeof(struct member));
    prefetch(roster->members.items[at + step]->pod, sizeof(pb_pod));
}

void roster_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);

    templates_finish(draft);

    const struct roster *roster = roster_of(draft);
    for (size_t i = 0; i < roster->members.count; i++) {
        struct member *member = roster->members.items[i];

        prefetch_member(roster, i);

        const char *problem = member_complete(draft, member);

        if (problem != NULL && member->gang != NULL)
            gang_set_problem(
                draft, member->gang,
                arena_printf(draft->scratch, "in pod %s, %s", member->self.name, problem));
        check_node(draft, member);
        arena_rewind(draft->scratch, mark);
    }
    disruption_budgets_finish(draft);
    gangs_sort(draft);
    volcano_finish(draft);
    kai_finish(draft);
    godel_finish(draft);
    gangs_publish(draft);
    loose_finish(draft);
    nodes_finish(draft);
}
