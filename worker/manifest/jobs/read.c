/* What a job says about itself. pod_sets.c reads its pods. */
#include "base/text.h"
#include "manifest/jobs/job.h"
#include "manifest/jobs/jobs.h"
#include "manifest/jobs/rows.h"
#include "manifest/kinds.h"
#include "manifest/kubernetes/fingerprint.h"
#include "manifest/kueue/marks.h"
#include "manifest/paths.h"
#include "manifest/spelling.h"

struct marks {
    const struct value *labels;
    const struct value *annotations;
};

static struct marks marks_of(const struct value *holder)
{
    const struct value *metadata = value_get(holder, "metadata");

    return (struct marks){value_get(metadata, "labels"), value_get(metadata, "annotations")};
}

static const char *keep(struct object *object, const char *string)
{
    return *string != '\0' ? arena_strdup(object->draft->index, string) : "";
}

/* For those that may be either. */
static const char *annotation_or_label(struct object *object, struct marks marks, const char *key)
{
    const char *annotation = field_name(object, marks.annotations, key);

    return keep(object, *annotation != '\0' ? annotation : field_name(object, marks.labels, key));
}

/* Kueue's labels */

static bool has_queue(struct marks marks)
{
    return !value_is_empty(value_get(marks.labels, MARK_QUEUE));
}

static struct marks find_marks(const struct object *object, const struct job_kind *kind)
{
    const struct value *holder = object->root;

    if (kind->labelled != NULL)
        holder = value_get(value_get(holder, "spec"), kind->labelled);

    /* Each pod of a Deployment is queued by itself, so the label can as well be on the pods. */
    const struct marks of_pods = marks_of(value_get(value_get(holder, "spec"), "template"));
    if (kind->form == FORM_REPLICAS && !has_queue(marks_of(holder)) && has_queue(of_pods))
        return of_pods;
    return marks_of(holder);
}

/* Slips that would leave a job out of every decision, without a word. */
static void notice_lost_label(struct object *object, const struct job_kind *kind,
                              struct marks marks)
{
    const struct value *template = value_get(value_get(object->root, "spec"), "template");
    const struct value *const wrong_places[] = {
        marks.annotations,
        marks_of(object->root).labels,
        marks_of(template).labels,
    };
    const struct value *slip = spelling_find_slip(marks.labels, MARK_QUEUE);

    if (slip != NULL)
        spelling_warn(object, slip, MARK_QUEUE);
    spelling_check_some(object, object->root, "metadata");
    spelling_check_some(object, value_get(object->root, "metadata"), "labels");
    for (size_t i = 0; i < COUNT_OF(wrong_places); i++) {
        const struct value *stray = value_get(wrong_places[i], MARK_QUEUE);
        const bool inside = kind->labelled != NULL;

        if (!value_is_empty(stray) && object_controller(object) == NULL)
            object_warn_at(object, stray, WARN_MISPLACED_LABEL,
                           arena_printf(object->draft->scratch, "belongs in %s%s%smetadata.labels",
                                        inside ? "spec." : "", inside ? kind->labelled : "",
                                        inside ? "." : ""));
    }
}

static void read_marks(struct object *object, struct marks marks, struct job *job)
{
    const struct value *queue = value_get(marks.labels, MARK_QUEUE);

    job->queue = keep(object, field_name(object, marks.labels, MARK_QUEUE));
    job->queue_label = job->self;
    if (queue != NULL && object->draft->problems.findings != NULL) {
        const struct problem label = object_locate(object, queue, NULL);

        job->queue_label = problem_copy(object->draft->index, &label);
    }
    job->workload_class = keep(object, field_name(object, marks.labels, MARK_PRIORITY_CLASS));
    job->gated = !value_is_empty(value_get(marks.annotations, MARK_GATED_BY));
    job->workload = annotation_or_label(object, marks, MARK_PREBUILT);
    if (*job->workload == '\0')
        job->workload = annotation_or_label(object, marks, MARK_WORKLOAD);

    spelling_check_some(object, marks.labels, MARK_PRIORITY_CLASS " " MARK_GROUP);
    spelling_check_some(object, marks.annotations, MARK_MIN_PARALLELISM " " MARK_GROUP_SIZE);
    object_warn_of(object, marks.annotations, MARK_ELASTIC, WARN_ELASTIC_WORKLOADS);
}

/* State */

static bool has_ended(struct object *object, struct ending ending)
{
    if (ending.words == NULL)
        return false;
    if (ending.path != NULL)
        return words_include(ending.words, path_string(object, object->root, ending.path));

    const struct value *conditions = path_maps(object, object->root, "status.conditions");
    for (uint32_t i = 0; i < conditions->count; i++) {
        const struct value *condition = &conditions->items[i];
        bool holds = false;

        value_to_bool(value_get(condition, "status"), &holds);
        if (holds && words_include(ending.words, field_string(object, condition, "type")))
            return true;
    }
    return false;
}

static bool is_set(const struct value *value)
{
    bool truth = !value_is_empty(value);

    value_to_bool(value, &truth);
    return truth;
}

static bool has_started(struct object *object, const struct job_kind *kind)
{
    const struct value *status = value_get(object->root, "status");

    if (kind->form == FORM_POD)
        return !value_is_empty(status) && is_set(path_value(object, object->root, "spec.nodeName"));
    if (kind->suspend == NULL)
        return is_set(value_get(status, "readyReplicas"));
    return !value_is_empty(status) && !is_set(path_value(object, object->root, kind->suspend));
}

static enum job_state read_state(struct object *object, const struct job_kind *kind)
{
    if (has_ended(object, kind->ending))
        return text_equal(path_string(object, object->root, "status.phase"), "Succeeded")
                   ? JOB_SUCCEEDED
                   : JOB_OVER;
    if (value_get(object->metadata, "deletionTimestamp") != NULL ||
        is_set(path_value(object, object->root, kind->not_managed_if)))
        return JOB_OVER;
    return has_started(object, kind) ? JOB_STARTED : JOB_WAITING;
}

static void read_pod(struct object *object, struct marks marks, struct job *job)
{
    const struct value *spec = value_get(object->root, "spec");

    job->has_priority = value_get(spec, "priority") != NULL;
    job->priority = field_int32(object, spec, "priority", INT32_MIN, 0);
    job->group = annotation_or_label(object, marks, MARK_GROUP);
    if (*job->group == '\0')
        return;
    if (value_get(marks.annotations, MARK_GROUP_SIZE) == NULL)
        object_refuse(object, object->metadata, "annotations",
                      "a pod of a group needs " MARK_GROUP_SIZE);
    job->group_size = field_int32(object, marks.annotations, MARK_GROUP_SIZE, 1, 1);
    job->group_is_fast = field_bool(object, marks.annotations, MARK_GROUP_FAST, false);
}

/* The job itself */

struct owner jobs_read_owner(struct object *object)
{
    const struct value *reference = object_controller(object);
    struct owner owner = {0};

    if (reference != NULL) {
        owner.kind = keep(object, field_string(object, reference, "kind"));
        owner.name = keep(object, field_string(object, reference, "name"));
        owner.uid = keep(object, field_string(object, reference, "uid"));
    }
    return owner;
}

/* From here on the object's problems are held in the job. */
static struct job *new_job(struct object *object, const struct job_kind *kind)
{
    struct draft *draft = object->draft;
    struct job *job = ARENA_NEW(draft->index, struct job);

    job->kind = kind;
    job->queue = job->workload = job->workload_class = job->pod_class = job->group = "";
    object->held = &job->problems;
    if (!kinds_read_name(object, SCOPE_NAMESPACE))
        object->name = "";

    const struct problem self = object_locate_name(object);
    job->self = problem_copy(draft->index, &self);
    job->generated = object->generated;
    job->content = object->generated ? fingerprint_value(0, value_get(object->root, "spec")) : 0;
    job->uid = keep(object, field_string(object, object->metadata, "uid"));
    job->created_ms = field_time_ms(object, object->metadata, "creationTimestamp");
    job->owner = jobs_read_owner(object);
    VECTOR_PUSH(draft->index, &draft->jobs, job);
    return job;
}

/* Kueue gives an object the default queue as it is created, so one from a cluster has its label
 * already or never gets it. Nor does one that another has made. */
static bool takes_default_queue(const struct object *object)
{
    return value_get(value_get(object->root, "metadata"), "resourceVersion") == NULL &&
           object_controller(object) == NULL &&
           (object->namespace == NULL ||
            !words_include("kube-system kueue-system", object->namespace));
}

static struct job *read_job(struct object *object, const struct job_kind *kind, struct marks marks,
                            bool may_count, struct kin *kin)
{
    struct job *job = new_job(object, kind);

    job->state = may_count ? read_state(object, kind) : JOB_OVER;
    job->takes_default_queue = may_count;
    job->kin = kin;
    read_marks(object, marks, job);
    if (job->state == JOB_OVER)
        return job;
    if (kind->form == FORM_POD)
        read_pod(object, marks, job);
    job->pod_class = keep(object, path_string(object, object->root, kind->priority_class));
    job->max_run_ms = shorter_run_ms(rows_deadline_ms(object, kind),
                                     field_seconds_ms(object, marks.labels, MARK_MAX_RUN));
    job_read_pod_sets(object, job);
    job->refused = object->refused;
    return job;
}

static void read_pod_or_twin(struct object *object, const struct job_kind *kind, struct marks marks,
                             struct kin *kin)
{
    struct recall_key key;

    twins_spell(&key, object);
    if (twins_add(object, &key, kin))
        return;
    notice_lost_label(object, kind, marks);
    twins_offer(object, &key, read_job(object, kind, marks, true, kin));
}

void jobs_read(struct object *object, const struct job_kind *kind, struct kin *kin)
{
    const struct marks marks = find_marks(object, kind);
    const bool is_queued = has_queue(marks);
    const bool may_count = is_queued || takes_default_queue(object);

    if (kind->form == FORM_POD && may_count && !is_queued && object->draft->recall != NULL) {
        read_pod_or_twin(object, kind, marks, kin);
        return;
    }
    if (!is_queued)
        notice_lost_label(object, kind, marks);
    /* One that does not count may be the link from a pod to the job that does. */
    if (may_count || (kind->form != FORM_POD && object_controller(object) != NULL))
        read_job(object, kind, marks, may_count, kin);
}

/* Controllers copy a job's labels to what they make. */
void jobs_notice(struct object *object)
{
    const struct value *label = value_get(marks_of(object->root).labels, MARK_QUEUE);

    if (value_is_empty(label) || object->name == NULL || object_controller(object) != NULL ||
        value_get(object->root, "spec") == NULL)
        return;

    struct job *job = new_job(object, NULL);
    job->queue = keep(object, field_string(object, marks_of(object->root).labels, MARK_QUEUE));
    job->problems.count = 0; /* what is only noticed is never refused */
    object_warn_at(object, label, WARN_JOBS, NULL);
}
