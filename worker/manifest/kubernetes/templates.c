/* A template is kept until the input ends, since its pods may yet come. It is then written out as
 * a Pod and read like any other, so each scheduler groups such pods by its own rules. */
#include "manifest/kubernetes/templates.h"

#include "manifest/kai/kai.h"
#include "manifest/kinds.h"
#include "manifest/kueue/marks.h"
#include "manifest/spelling.h"

static const struct maker_kind {
    const char *api_version;
    const char *name;
    const char *stem;    /* of its pods' names */
    const char *count;   /* the field that says how many pods there are */
    const char *at_most; /* one that may lower that, or NULL */
    bool labels_pods;    /* with its own name */
} maker_kinds[] = {
    {"apps/v1", "Deployment", "deployment", "replicas"},
    {"apps/v1", "ReplicaSet", "replicaset", "replicas"},
    {"apps/v1", "StatefulSet", "statefulset", "replicas"},
    {"batch/v1", "Job", "job", "parallelism", "completions", .labels_pods = true},
};

struct maker {
    struct problem self;             /* without a file while pods only name it */
    bool has_pods;                   /* in the input */
    const struct maker_kind *kind;   /* NULL if berth cannot make its pods */
    const struct job_kind *kai_kind; /* in place of `kind`: KAI's pod-grouper has a rule for it */
    uint32_t count;
    int64_t max_run_ms; /* a Job's */
    struct value root;
};

const char *owner_key(struct draft *draft, const char *kind, const char *name)
{
    return arena_printf(draft->scratch, "%s/%s", kind, name);
}

const char *owner_key_above(struct draft *draft, const char *key)
{
    const char *dash = strrchr(key, '-');

    if (dash == NULL || !text_starts_with(key, "ReplicaSet/"))
        return NULL;

    const char *name = strchr(key, '/') + 1;
    const char *deployment = arena_strndup(draft->scratch, name, (size_t)(dash - name));
    return owner_key(draft, "Deployment", deployment);
}

/* While the input is read */

static struct maker *enter(const struct object *object, const char *key, uint32_t *number)
{
    struct draft *draft = object->draft;
    struct table *makers = &roster_of(draft)->makers;

    *number =
        table_enter(draft, makers, object->namespace != NULL ? object->namespace : "default", key);

    struct entry *entry = &makers->entries.items[*number];
    if (entry->message == NULL)
        entry->message = ARENA_NEW(draft->index, struct maker);
    return entry->message;
}

void templates_note_pod(const struct object *pod)
{
    const struct value *owner = object_controller(pod);
    const char *set = value_text(object_marks(pod, "labels"), "jobset.sigs.k8s.io/jobset-name");
    uint32_t number;

    if (*set != '\0')
        enter(pod, owner_key(pod->draft, "JobSet", set), &number)->has_pods = true;
    if (owner == NULL)
        return;

    const char *key = owner_key(pod->draft, value_text(owner, "kind"), value_text(owner, "name"));
    for (; key != NULL; key = owner_key_above(pod->draft, key))
        enter(pod, key, &number)->has_pods = true;
}

/* Operators keep their templates at any depth. */
static bool names_scheduler(const struct value *value, bool (*is_wanted)(const char *scheduler))
{
    if (is_wanted(value_text(value, "schedulerName")))
        return true;
    for (uint32_t i = 0; value != NULL && i < value->count; i++) {
        if (names_scheduler(&value->items[i], is_wanted))
            return true;
    }
    return false;
}

static bool is_queued_for_kueue(const struct value *holder)
{
    return value_get(value_get(value_get(holder, "metadata"), "labels"), MARK_QUEUE) != NULL;
}

/* Nothing holds its pods back, and there is no sign that a cluster has made them. */
static bool is_unstarted(const struct object *object)
{
    const struct value *spec = value_get(object->root, "spec");
    bool is_suspended = false;

    value_to_bool(value_get(spec, "suspend"), &is_suspended);
    value_to_bool(value_get(value_get(spec, "runPolicy"), "suspend"), &is_suspended);
    return !is_suspended && value_is_empty(value_get(object->root, "status")) &&
           object_controller(object) == NULL && !is_queued_for_kueue(object->root) &&
           !is_queued_for_kueue(value_get(spec, "template"));
}

static bool has_our_pods(const struct object *object, const char *api_version)
{
    if (text_starts_with(api_version, "batch.volcano.sh/"))
        return text_equal(object->kind, "CronJob"); /* its Jobs need not name the scheduler */
    return names_scheduler(value_get(object->root, "spec"), roster_stands_in_for) &&
           !text_starts_with(api_version, "kai.scheduler/"); /* KAI's own settings name it too */
}

static bool is_kai(const char *scheduler)
{
    return text_equal(scheduler, KAI_SCHEDULER);
}

static const struct job_kind *find_kai_kind(const struct object *object, const char *api_version)
{
    const struct job_kind *kind = job_kind_find(api_version, object->kind);
    const bool is_read = kind != NULL && kind->form != FORM_WRAPPER;

    return is_read && names_scheduler(value_get(object->root, "spec"), is_kai) ? kind : NULL;
}

static const struct maker_kind *find_kind(const struct object *object, const char *api_version)
{
    const struct value *template = value_get(value_get(object->root, "spec"), "template");

    if (!roster_stands_in_for(value_text(value_get(template, "spec"), "schedulerName")))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(maker_kinds); i++) {
        if (text_equal(maker_kinds[i].name, object->kind) &&
            text_equal(maker_kinds[i].api_version, api_version))
            return &maker_kinds[i];
    }
    return NULL;
}

static uint32_t read_count(struct object *object, const struct maker_kind *kind)
{
    const struct value *spec = value_get(object->root, "spec");
    const int32_t count = field_int32(object, spec, kind->count, 0, 1);
    const int32_t most =
        kind->at_most != NULL ? field_int32(object, spec, kind->at_most, 0, count) : count;

    spelling_check_some(object, spec, kind->count);
    return (uint32_t)(count < most ? count : most);
}

void templates_notice(struct object *object, const char *api_version)
{
    struct draft *draft = object->draft;
    uint32_t number;

    if (object->name == NULL || !is_unstarted(object))
        return;
    if (!has_our_pods(object, api_version)) {
        if (job_kind_find(api_version, object->kind) != NULL)
            kai_notice_stray_label(object);
        return;
    }

    const struct job_kind *kai_kind = find_kai_kind(object, api_version);
    const struct maker_kind *kind = kai_kind == NULL ? find_kind(object, api_version) : NULL;
    const bool makes_pods = kind != NULL || kai_kind != NULL;
    if (makes_pods && !kinds_give_name(object, SCOPE_NAMESPACE))
        return;

    struct maker *maker = enter(object, owner_key(draft, object->kind, object->name), &number);
    if (makes_pods) {
        if (object_define(object, &draft->roster->makers, number) == NULL)
            return;
        maker->kind = kind;
        maker->kai_kind = kai_kind;
        maker->count = kind != NULL ? read_count(object, kind) : 0;
        maker->max_run_ms =
            field_seconds_ms(object, value_get(object->root, "spec"), "activeDeadlineSeconds");
        maker->root = value_copy(draft->index, object->root);
        object_warn_of(object, value_get(object->root, "spec"), "volumeClaimTemplates",
                       WARN_VOLUMES);
    } else if (maker->kind != NULL || maker->kai_kind != NULL) {
        return;
    }

    const struct problem self = object_locate_name(object);
    maker->self = problem_copy(draft->index, &self);
}

/* The end of the input */

/* A map that is being written. What is added seems to stand on the map's own line. */
struct writing {
    struct arena *arena;
    uint32_t line;
    VECTOR(struct value) members;
};

static void put(struct writing *map, const char *key, struct value value)
{
    value.key = key;
    value.line = map->line;
    VECTOR_PUSH(map->arena, &map->members, value);
}

static void put_text(struct writing *map, const char *key, const char *text)
{
    put(map, key, (struct value){.kind = VALUE_SCALAR, .text = text});
}

static void put_if_given(struct writing *map, const struct value *from, const char *key)
{
    const struct value *member = value_get(from, key);

    if (member != NULL)
        VECTOR_PUSH(map->arena, &map->members, *member);
}

static struct value written(const struct writing *map)
{
    return (struct value){.kind = VALUE_MAP,
                          .line = map->line,
                          .count = (uint32_t)map->members.count,
                          .items = map->members.items};
}

static struct writing new_map(struct draft *draft, const struct maker *maker)
{
    return (struct writing){.arena = draft->scratch, .line = maker->self.place.line};
}

static const char *stem_of(struct draft *draft, const struct maker *maker)
{
    /* Cut, so that a pod's name is never too long. */
    return arena_printf(draft->scratch, "%s-%.220s", maker->kind->stem, maker->self.name);
}

/* An owner without a UID gets one, as two of different kinds may share a name. */
static struct value write_owners(struct draft *draft, const struct maker *maker)
{
    const char *uid = value_text(value_get(&maker->root, "metadata"), "uid");
    struct writing owner = new_map(draft, maker);

    put_text(&owner, "kind", maker->kind->name);
    put_text(&owner, "name", maker->self.name);
    put_text(&owner, "uid", *uid != '\0' ? uid : stem_of(draft, maker));
    put_text(&owner, "controller", "true");

    const struct value only = written(&owner);
    return (struct value){
        .kind = VALUE_LIST, .count = 1, .items = arena_copy(draft->scratch, &only, sizeof only)};
}

static struct value write_job_labels(struct draft *draft, const struct maker *maker,
                                     const struct value *given)
{
    static const char *const keys[] = {"job-name", "batch.kubernetes.io/job-name"};
    struct writing labels = new_map(draft, maker);

    if (given != NULL && given->kind != VALUE_MAP)
        return *given; /* for the pod's reader to refuse */
    for (uint32_t i = 0; given != NULL && i < given->count; i++)
        VECTOR_PUSH(draft->scratch, &labels.members, given->items[i]);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (value_member(given, keys[i]) == NULL)
            put_text(&labels, keys[i], maker->self.name);
    }
    return written(&labels);
}

static struct value write_pod(struct draft *draft, const struct maker *maker, const char *name)
{
    const struct value *template = value_get(value_get(&maker->root, "spec"), "template");
    const struct value *given = value_get(template, "metadata");
    struct writing metadata = new_map(draft, maker);
    struct writing pod = new_map(draft, maker);

    put_text(&metadata, "name", name);
    put_text(&metadata, "namespace", maker->self.namespace);
    put(&metadata, "ownerReferences", write_owners(draft, maker));
    put_if_given(&metadata, value_get(&maker->root, "metadata"), "creationTimestamp");
    put_if_given(&metadata, given, "annotations");
    if (maker->kind->labels_pods)
        put(&metadata, "labels", write_job_labels(draft, maker, value_get(given, "labels")));
    else
        put_if_given(&metadata, given, "labels");
    put(&pod, "metadata", written(&metadata));
    put_if_given(&pod, template, "spec");
    return written(&pod);
}

static void make_pods(struct draft *draft, const struct maker *maker)
{
    const char *stem = stem_of(draft, maker);
    const struct value root = write_pod(draft, maker, arena_printf(draft->scratch, "%s-0", stem));
    struct object pod = {draft, maker->self.place.file, &root, .kind = "Pod", .version = "v1"};
    const struct member *first = roster_read_pod(&pod);
    const struct arena_mark mark = arena_mark(draft->scratch);

    if (first != NULL)
        first->pod->max_run_ms = shorter_run_ms(first->pod->max_run_ms, maker->max_run_ms);
    for (uint32_t i = 1; first != NULL && !pod.refused && i < maker->count; i++) {
        pod.name = arena_printf(draft->scratch, "%s-%u", stem, i);
        roster_repeat_pod(&pod, first);
        arena_rewind(draft->scratch, mark);
    }
}

/* `made` counts the pods of all templates so far. */
static bool is_within_limit(struct draft *draft, const struct maker *maker, uint64_t count,
                            uint64_t *made)
{
    struct problem problem = maker->self;

    if (count <= draft->limits->replicas - *made) {
        *made += count;
        return true;
    }
    problem.what =
        arena_printf(draft->scratch, "the templates have more than the limit of %zu replicas",
                     draft->limits->replicas);
    problems_report(&draft->problems, draft->scratch, &problem);
    return false;
}

static void make_kai_job(struct draft *draft, const struct maker *maker, uint64_t *made)
{
    struct object object = {
        draft,
        maker->self.place.file,
        &maker->root,
        value_get(&maker->root, "metadata"),
        maker->self.kind,
        .namespace = maker->self.namespace,
        .name = maker->self.name,
    };
    struct kai_job *job = kai_job_read(&object, maker->kai_kind);

    if (!object.refused && is_within_limit(draft, maker, kai_job_size(job), made))
        kai_job_make(job);
}

static void finish_maker(struct draft *draft, const struct maker *maker, uint64_t *made)
{
    struct problem ignored = maker->self;

    ignored.warning = WARN_POD_TEMPLATE;
    if (maker->kai_kind != NULL)
        make_kai_job(draft, maker, made);
    else if (maker->kind == NULL)
        problems_report(&draft->problems, draft->scratch, &ignored);
    else if (maker->count > 0 && is_within_limit(draft, maker, maker->count, made))
        make_pods(draft, maker);
}

void templates_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    uint64_t made = 0;

    VECTOR_EACH (entry, &roster_of(draft)->makers.entries) {
        const struct maker *maker = entry->message;

        if (!maker->has_pods)
            finish_maker(draft, maker, &made);
        arena_rewind(draft->scratch, mark);
    }
}
