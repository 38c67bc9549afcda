/* A job of any kind in jobs/table.c becomes the pods that its operator would make, in the gangs
 * that KAI's pod-grouper would put them in. */
#include <ctype.h>

#include "base/amount.h"
#include "manifest/jobs/rows.h"
#include "manifest/kai/operators.h"
#include "manifest/kai/parts.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/placement.h"
#include "manifest/kubernetes/templates.h"
#include "manifest/spelling.h"

struct set {
    const char *stem; /* of its pods' names */
    int64_t count;    /* 0 if its pods are another scheduler's */
    int64_t min_pods;
    const struct value *metadata;
    struct member *model;
    const char *problem; /* or NULL */
};

struct kai_job {
    struct object *object;
    const char *stem; /* KIND-NAME */
    struct job_plan plan;
    int64_t max_run_ms;
    VECTOR(struct set) sets;
    struct gang *first; /* the others are like it */
};

/* Reading */

static void read_model(struct kai_job *job, const struct found_pods *pods,
                       const struct set_plan *plan, struct set *set)
{
    struct object *object = job->object;
    const uint32_t labels = label_set_read(object, set->metadata, plan->labels, plan->label_count);

    spelling_check(object, pods->template, "metadata spec");
    field_require(object, pods->source.spec, "containers");
    set->count = pods->count;
    set->model = member_read_source(object, pods->source, labels);
    set->model->pod->role = object_keep(object, pods->name);
    set->model->pod->created_ms = field_time_ms(object, object->metadata, "creationTimestamp");
    set->model->pod->max_run_ms = shorter_run_ms(set->model->pod->max_run_ms, job->max_run_ms);
    set->problem = kai_read_gpu_share(object, set->metadata, set->model);
    kai_check_spelling(object, set->metadata);
    kai_warn_of_pod(object, pods->template);
    placement_warn(object, pods->source.spec);
}

/* The pod-grouper counts another scheduler's pods in the minimum too. */
static void read_set(struct kai_job *job, const struct found_pods *pods)
{
    struct object *object = job->object;
    const struct set_plan plan = operator_plan_set(object, pods);
    const bool is_only_set = pods->row->name != NULL && text_equal(pods->row->name, "main");
    struct set set = {
        .stem = is_only_set
                    ? job->stem
                    : arena_printf(object->draft->scratch, "%s-%.63s", job->stem, pods->name),
        .min_pods = plan.min_pods,
        .metadata = field_map(object, pods->template, "metadata"),
    };

    if (plan.is_absent || pods->count == 0 || pods->template == NULL)
        return;
    if (text_equal(value_text(pods->source.spec, "schedulerName"), KAI_SCHEDULER))
        read_model(job, pods, &plan, &set);
    else
        object_warn_at(object, pods->template, WARN_OTHER_SCHEDULER, NULL);
    VECTOR_PUSH(object->draft->scratch, &job->sets, set);
}

struct kai_job *kai_job_read(struct object *object, const struct job_kind *kind)
{
    struct arena *scratch = object->draft->scratch;
    struct kai_job *job = ARENA_NEW(scratch, struct kai_job);
    const struct found_list found = rows_require(object, kind);
    char *stem = arena_printf(scratch, "%s-%.160s", object->kind, object->name); /* room to grow */

    for (size_t i = 0; i < strlen(object->kind); i++)
        stem[i] = (char)tolower((unsigned char)stem[i]);
    *job =
        (struct kai_job){object, stem, operator_plan_job(object), rows_deadline_ms(object, kind)};
    kai_check_spelling(object, object->metadata);
    kai_warn_of_marks(object, object->metadata);
    VECTOR_EACH (pods, &found)
        read_set(job, pods);
    return job;
}

uint64_t kai_job_size(const struct kai_job *job)
{
    int64_t size = 0;

    VECTOR_EACH (set, &job->sets)
        size = amount_add(size, set->count);
    return (uint64_t)size;
}

/* Gangs */

static int64_t minimum_of(const struct kai_job *job, const struct set *set)
{
    int64_t sum = 0;

    if (job->plan.min_pods > 0)
        return job->plan.min_pods;
    if (job->plan.extent == GANG_OF_SET)
        return set->min_pods;
    VECTOR_EACH (each, &job->sets)
        sum = amount_add(sum, each->min_pods);
    return sum;
}

static void describe_gang(struct kai_job *job, const struct set *set, struct gang *gang)
{
    struct object *object = job->object;

    gang->self = set->model->self;
    gang->workload->created_ms = set->model->pod->created_ms;
    gang->workload->job_uid = object_keep(object, field_string(object, object->metadata, "uid"));
    gang->workload->group->min_pods = kai_min_pods(minimum_of(job, set));
    if (job->plan.extent == GANG_OF_JOB)
        gang->workload->uid = gang->workload->job_uid;
    if (job->plan.extent == GANG_OF_POD && job->first != NULL) {
        gang->queue = job->first->queue;
        gang->queue_field = job->first->queue_field;
        gang->priority_class = job->first->priority_class;
        gang->kai = job->first->kai;
        return;
    }
    kai_read_labels(object, set->metadata, set->model, gang);
    if (job->plan.class != NULL)
        gang->priority_class = roster_keep(object, job->plan.class);
    if (job->plan.default_class != NULL)
        gang->kai->default_class = job->plan.default_class;
    job->first = gang;
}

/* The PodGroup that the template names, or else one that the job owns; or NULL. */
static struct gang *find_pod_group(const struct kai_job *job, const struct set *set)
{
    struct object *object = job->object;
    struct draft *draft = object->draft;
    const char *name = field_name(object, value_get(set->metadata, "annotations"), KAI_GROUP_NAME);

    if (*name != '\0')
        return gang_named(object, GANG_KAI_GROUP, name);
    if (job->plan.extent != GANG_OF_JOB)
        return NULL;
    return table_find(draft, &roster_of(draft)->kai_owned, object->namespace,
                      owner_key(draft, object->kind, object->name));
}

static struct gang *made_gang(struct kai_job *job, const struct set *set, const char *pod_name)
{
    const char *name = job->plan.extent == GANG_OF_POD ? pod_name : job->stem;

    if (job->plan.extent == GANG_OF_SET) /* a dash could make it another JobSet's name */
        name = arena_printf(job->object->draft->scratch, "%s.%.63s", name, set->model->pod->role);

    struct gang *gang = gang_named(job->object, GANG_KAI_JOB, name);
    if (gang->kai == NULL)
        describe_gang(job, set, gang);
    return gang;
}

static void make_set(struct kai_job *job, const struct set *set)
{
    struct draft *draft = job->object->draft;
    struct gang *pod_group = find_pod_group(job, set);
    const struct arena_mark mark = arena_mark(draft->scratch);
    struct object pod = *job->object;

    for (int64_t i = 0; i < set->count; i++) {
        pod.name = arena_printf(draft->scratch, "%s-%lld", set->stem, (long long)i);

        struct member *member = member_repeat_pod(&pod, set->model);
        if (member == NULL)
            return;

        struct gang *gang = pod_group != NULL ? pod_group : made_gang(job, set, pod.name);
        kai_side(draft, gang);
        gang_add(draft, gang, member);
        gang_set_problem(draft, gang, set->problem);
        arena_rewind(draft->scratch, mark);
    }
}

void kai_job_make(struct kai_job *job)
{
    VECTOR_EACH (set, &job->sets)
        make_set(job, set);
}
