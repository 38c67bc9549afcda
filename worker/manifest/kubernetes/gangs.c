#include "manifest/kubernetes/roster.h"
#include "manifest/naming.h"
#include "manifest/references.h"

/* "KIND/NAME", with the kind as a digit. */
static const char *key_of(struct draft *draft, enum gang_kind kind, const char *name)
{
    char *key = arena_alloc(draft->scratch, strlen(name) + 3, 1);

    key[0] = (char)('0' + kind);
    key[1] = '/';
    memcpy(key + 2, name, strlen(name) + 1);
    return key;
}

static uint32_t enter(struct object *object, enum gang_kind kind, const char *name)
{
    struct draft *draft = object->draft;
    struct roster *roster = roster_of(draft);
    const uint32_t number =
        table_enter(draft, &roster->gangs, object->namespace, key_of(draft, kind, name));
    struct entry *entry = &roster->gangs.entries.items[number];

    if (entry->message != NULL)
        return number;

    struct gang *gang = ARENA_NEW(draft->index, struct gang);
    gang->kind = kind;
    gang->namespace = roster_keep(object, object->namespace);
    gang->name = roster_keep(object, name);
    gang->queue = gang->priority_class = "";
    gang->workload = PB_NEW(draft->arena, workload);
    gang->workload->namespace_ = draft_namespace(draft, object->namespace);
    gang->workload->group = PB_NEW(draft->arena, group);
    entry->message = gang;
    VECTOR_PUSH(draft->index, &roster->in_order, gang);
    return number;
}

struct gang *gang_named(struct object *object, enum gang_kind kind, const char *name)
{
    const uint32_t number = enter(object, kind, name);

    return object->draft->roster->gangs.entries.items[number].message;
}

struct gang *gang_define(struct object *object, enum gang_kind kind)
{
    const uint32_t number = enter(object, kind, object->name);
    struct gang *gang = object_define(object, &object->draft->roster->gangs, number);
    const struct problem self = object_locate_name(object);

    if (gang == NULL)
        return NULL;
    gang->self = problem_copy(object->draft->index, &self);
    gang->workload->uid = object_keep(object, field_string(object, object->metadata, "uid"));
    gang->workload->created_ms = field_time_ms(object, object->metadata, "creationTimestamp");
    gang->workload->debug_priority = object_debug_priority(object);
    return gang;
}

struct gang *gang_find(struct draft *draft, enum gang_kind kind, const char *namespace,
                       const char *name)
{
    return table_find(draft, &roster_of(draft)->gangs, namespace, key_of(draft, kind, name));
}

static void consider_as_first(struct gang *gang, const struct member *member)
{
    const pb_pod *first = gang->first != NULL ? gang->first->pod : NULL;
    /* A time of 0 is now, so the latest. */
    int order = first == NULL ? -1
                              : COMPARE((uint64_t)member->pod->created_ms - 1,
                                        (uint64_t)first->created_ms - 1);

    if (order == 0)
        order = strcmp(member->pod->name, first->name);
    if (order < 0)
        gang->first = member;
}

bool gang_add(struct draft *draft, struct gang *gang, struct member *member)
{
    member->gang = gang;
    VECTOR_PUSH(draft->index, &gang->pods, member->pod);
    consider_as_first(gang, member);
    return gang->first == member;
}

void gang_merge(struct draft *draft, struct gang *into, struct gang *from)
{
    VECTOR_EACH (pod, &from->pods)
        VECTOR_PUSH(draft->index, &into->pods, *pod);
    if (from->first != NULL)
        consider_as_first(into, from->first);
    gang_set_problem(draft, into, from->workload->problem);
    from->is_void = true;
}

void gang_set_problem(struct draft *draft, struct gang *gang, const char *problem)
{
    const char *known = gang->workload->problem;

    if (problem != NULL && *problem != '\0' && (*known == '\0' || strcmp(problem, known) < 0))
        gang->workload->problem = arena_strdup(draft->arena, problem);
}

void gang_read_queue(struct object *object, struct gang *gang, const struct value *map,
                     const char *key, const char *otherwise)
{
    const char *name = field_name(object, map, key);
    const struct problem field =
        *name != '\0' ? object_locate(object, map, key) : object_locate_name(object);

    gang->queue = *name != '\0' ? roster_keep(object, name) : otherwise;
    gang->queue_field = problem_copy(object->draft->index, &field);
}

void gang_submit(struct draft *draft, struct gang *gang, uint32_t queue)
{
    static const struct referent queues = {"Queue", "MissingQueue", "this waits for ever"};
    struct problem from = gang->queue_field;

    gang->workload->submitted_to_case = BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE;
    gang->workload->queue = queue;
    from.warning = WARN_MISSING_QUEUE;
    if (draft_queue_at(draft, queue)->missing)
        references_require(draft, &queues, &draft->queues, queue, &from);
}

void gang_note_missing_class(struct draft *draft, const struct gang *gang)
{
    struct problem problem = gang->self;

    if (*gang->priority_class == '\0')
        return;
    problem.what = arena_printf(
        draft->scratch, "there is no PriorityClass \"%s\", so this has the default priority",
        gang->priority_class);
    problems_note(&draft->problems, draft->scratch, "MissingPriorityClass", &problem);
}

/* Pods that have finished outlive their PodGroup, and that is no mistake. */
void gang_report_missing(struct draft *draft, struct gang *gang)
{
    struct problem problem = gang->first->self;
    bool matters = false;

    problem.what = arena_printf(draft->scratch, "there is no PodGroup \"%s\"", gang->name);
    problem.warning = WARN_MISSING_POD_GROUP;
    gang->is_missing = true;
    gang->workload->problem = arena_strdup(draft->arena, problem.what);
    gang->workload->created_ms = gang->first->pod->created_ms;
    VECTOR_EACH (pod, &gang->pods)
        matters |= !pod_has_finished(*pod) && !(*pod)->terminating;
    if (matters)
        problems_report(&draft->problems, draft->scratch, &problem);
}

static int compare_gangs(const void *left, const void *right, void *context)
{
    const struct gang *a = *(struct gang *const *)left;
    const struct gang *b = *(struct gang *const *)right;
    int order = COMPARE(a->kind, b->kind);

    (void)context;
    if (order == 0)
        order = strcmp(a->namespace, b->namespace);
    return order != 0 ? order : strcmp(a->name, b->name);
}

void gangs_sort(struct draft *draft)
{
    VECTOR_SORT(&roster_of(draft)->in_order, compare_gangs, NULL);
}

/* Returns false if the name is taken. */
static bool publish_as(struct draft *draft, struct gang *gang, const char *name)
{
    const struct problem *origin = gang->self.place.file != NULL ? &gang->self : &gang->first->self;
    const uint32_t number = naming_claim(draft, gang->workload, origin, name);

    if (number == NO_NAME)
        return false;
    draft->workloads.entries.items[number].stands_in = gang->is_missing;
    gang->workload->max_run_ms = gang->pods.count > 0 ? gang->pods.items[0]->max_run_ms : 0;
    VECTOR_EACH (pod, &gang->pods) {
        PB_SET(*pod, workload, number);
        gang->workload->max_run_ms = longer_run_ms(gang->workload->max_run_ms, (*pod)->max_run_ms);
    }
    return true;
}

/* Those that lose their name choose last, so that they take no other gang's. */
void gangs_publish(struct draft *draft)
{
    VECTOR(struct gang *) displaced = {0};

    VECTOR_EACH (gang, &roster_of(draft)->in_order) {
        if (!(*gang)->is_void && !publish_as(draft, *gang, (*gang)->name))
            VECTOR_PUSH(draft->index, &displaced, *gang);
    }
    VECTOR_EACH (gang, &displaced) {
        size_t n = 2;

        while (!publish_as(draft, *gang, arena_printf(draft->scratch, "%s-%zu", (*gang)->name, n)))
            n++;
    }
}
