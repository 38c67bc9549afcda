/* The story of a job whose pods are placed: what each action did with it, as the cycle noted. */
#include "engine/answer.h"
#include "engine/explain/parts.h"
#include "engine/placement/orders.h"
#include "engine/run.h"
#include "engine/turns/ask.h"
#include "engine/turns/jobs_order.h"

enum {
    CANDIDATES_SHOWN = 10
};

struct fates {
    VECTOR_OF(pb_fate *);
};

static pb_fate *fate_group(struct arena *arena, struct fates *fates, const char *reason,
                           const char *plugin, const char *message)
{
    VECTOR_EACH (known, fates) {
        if (text_equal((*known)->reason, reason) && text_equal((*known)->plugin, plugin))
            return *known;
    }

    pb_fate *fate = PB_NEW(arena, fate);
    fate->reason = pb_string(reason);
    fate->plugin = pb_string(plugin);
    fate->message = arena_printf(arena, "%s%s", message, plugin);
    fate->candidates = ARENA_ARRAY(arena, pb_candidate *, CANDIDATES_SHOWN);
    VECTOR_PUSH(arena, fates, fate);
    return fate;
}

static void add_candidate(struct arena *arena, pb_fate *fate, const struct pod *pod)
{
    if (fate->count++ >= CANDIDATES_SHOWN)
        return;

    pb_candidate *candidate = PB_NEW(arena, candidate);
    candidate->workload = pb_string(pod->job->workload->key);
    candidate->pod = pb_string(pod->key);
    candidate->queue = pb_string(pod->job->queue->name);
    candidate->priority = pod->job->workload->priority;
    fate->candidates[fate->n_candidates++] = candidate;
}

static void add_fates(struct session *session, const struct job *job, pb_explanation *explanation)
{
    struct arena *arena = session->arena;
    struct fates fates = {0};

    VECTOR_EACH (entry, &session->cluster->pods) {
        const struct pod *pod = *entry;
        const struct pod *claimant = session->cycle->evictions[pod->index].claimant;
        const char *spared_by = session->cycle->watch.spared_by[pod->index];
        const bool is_victim =
            pod->state == POD_EVICTED && claimant != NULL && claimant->job == job;

        if (is_victim && pod_whereabouts(pod) != NULL)
            add_candidate(
                arena, fate_group(arena, &fates, "Moved", "", "is a victim, with room elsewhere"),
                pod);
        else if (is_victim)
            add_candidate(arena, fate_group(arena, &fates, "Chosen", "", "is a victim"), pod);
        else if (spared_by != NULL && spared_by[0] != '\0')
            add_candidate(
                arena, fate_group(arena, &fates, "Spared", spared_by, "is spared by the plugin "),
                pod);
        else if (spared_by != NULL)
            add_candidate(arena,
                          fate_group(arena, &fates, "NotTaken", "",
                                     "could be evicted, but that was not needed, or not enough"),
                          pod);
    }
    explanation->fates = fates.items;
    explanation->n_fates = fates.count;
}

static void add_standings(struct session *session, const struct queue *leaf,
                          pb_explanation *explanation)
{
    explanation->standings = ARENA_ARRAY(session->arena, pb_queue_standing *, leaf->depth + 1);
    for (const struct queue *queue = leaf; queue != NULL; queue = queue->parent) {
        pb_queue_standing *standing = standing_message(session, queue);

        if (standing != NULL && !queue->spec->missing)
            explanation->standings[explanation->n_standings++] = standing;
    }
}

static void add_usage(struct session *session, const struct job *job, pb_explanation *explanation)
{
    const struct cluster *cluster = session->cluster;

    explanation->usage = ARENA_ARRAY(session->arena, pb_usage *, cluster->width);
    for (uint32_t i = 0; i < cluster->width; i++) {
        if (!vector_asks(cluster, job->allocated, i))
            continue;

        pb_usage *usage = PB_NEW(session->arena, usage);
        usage->resource = pb_string(names_text(&session->model->resources, i));
        usage->amount = amount_of(job->allocated[i]);
        explanation->usage[explanation->n_usage++] = usage;
    }
}

/* Among the jobs of its queue that have pending pods. */
static pb_place *place_of_job(struct session *session, const struct job *job)
{
    struct heap jobs = heap_of_jobs(session);
    struct workload_list line = {0};

    VECTOR_EACH (other, &session->cluster->jobs) {
        if ((*other)->queue == job->queue && (*other)->workload->pending_pods > 0)
            heap_push(&jobs, *other);
    }
    while (jobs.count > 0)
        VECTOR_PUSH(session->scratch, &line, ((struct job *)heap_pop(&jobs))->workload);
    return explain_place(session->arena, &line, job->workload);
}

void explain_job(struct session *session, const struct workload *workload,
                 pb_explanation *explanation)
{
    struct job_watch *watch = &session->cycle->watch;
    const struct job *job = workload->job;

    if (job != NULL) {
        watch->job = job;
        watch->spared_by = ARENA_ARRAY(session->arena, const char *, session->cluster->pods.count);
        explanation->running = job->allocated[session->model->pods_resource] > 0;
        add_usage(session, job, explanation);
        if (workload->pending_pods > 0)
            explanation->place = place_of_job(session, job);
    }
    if (job != NULL && dialect_has_terms(session->frame->dialect)) {
        add_standings(session, job->queue, explanation);
        explanation->gpus = describe_gpus(session, &explanation->n_gpus);
    }
    engine_act(session);
    explain_outcome(session->arena, answer_of(session), explanation);
    explanation->steps = watch->steps.items;
    explanation->n_steps = watch->steps.count;
    explanation->steps_left_out = (uint32_t)watch->steps_left_out;
    explanation->had_turn = watch->steps.count > 0;
    if (job != NULL) {
        add_fates(session, job, explanation);
        explain_narrow_gpus(session, job, explanation);
    }
}
