#include "engine/placement/cycle.h"

#include "engine/placement/ask.h"
#include "engine/placement/gpu_choice.h"
#include "engine/placement/judgements.h"
#include "engine/placement/wording.h"

enum {
    STEPS_TOLD = 40
};

struct cycle *cycle_create(struct session *session)
{
    struct cluster *cluster = session->cluster;
    struct cycle *cycle = ARENA_NEW(session->arena, struct cycle);

    cycle->action = "";
    cycle->nodes = node_index_create(cluster);
    cycle->progress = ARENA_ARRAY(session->arena, struct job_progress, cluster->jobs.count);
    if (cluster->jobs.count > 0)
        cycle->evictions = ARENA_ARRAY(session->arena, struct eviction, cluster->pods.count);
    cycle->fits = fit_cache_create(cluster);
    return cycle;
}

const struct pod_ties *cycle_ties(struct session *session, const struct pod *pod)
{
    if (session->cycle->pods == NULL)
        session->cycle->pods = pod_index_create(session->cluster);
    return pod_index_ties(session->cycle->pods, pod);
}

void cycle_list(struct session *session, struct job *job)
{
    struct job_progress *progress = job_progress_of(session, job);

    if (!progress->listed)
        VECTOR_PUSH(session->arena, &session->cycle->decided, job);
    progress->listed = true;
}

void cycle_tell(struct session *session, const struct job *job, const char *plugin,
                const char *format, ...)
{
    struct job_watch *watch = &session->cycle->watch;

    if (job != watch->job)
        return;
    if (watch->steps.count == STEPS_TOLD) {
        watch->steps_left_out++;
        return;
    }

    struct text message = {.arena = session->arena};
    pb_step *step = PB_NEW(session->arena, step);
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    step->action = pb_string(session->cycle->action);
    step->plugin = pb_string(plugin != NULL ? plugin : "");
    step->message = text_string(&message);
    VECTOR_PUSH(session->arena, &watch->steps, step);
}

void cycle_hinder(struct session *session, const struct job *job, struct objection objection)
{
    struct job_progress *progress = job_progress_of(session, job);

    if (progress->obstacle.reason == REASON_NONE) {
        progress->obstacle = objection;
        progress->placed_by_then = job->tally.placed + job->tally.reserved;
    }
    if (job == session->cycle->watch.job)
        cycle_tell(session, job, objection.plugin, "%s",
                   objection_text(session->arena, &objection));
}

bool cycle_admits(struct session *session, const struct job *job)
{
    const char *plugin;

    if (!job->enqueued)
        return false;
    if (ask_job_gate(session->frame, ASK_VALID, job, &plugin))
        return true;
    if (job->tally.pending > 0 && job_progress_of(session, job)->obstacle.reason == REASON_NONE)
        cycle_hinder(
            session, job,
            (struct objection){REASON_TOO_FEW_PODS, plugin, too_few_text(session->arena, job)});
    return false;
}

void cycle_evict(struct session *session, struct pod *victim, struct eviction eviction)
{
    undo_move(&session->undo, victim, POD_EVICTED, victim->node);
    session->cycle->evictions[victim->index] = eviction;
}

void cycle_bind(struct job *job)
{
    while (job->unbound.count > 0) {
        struct pod *pod = job->unbound.items[--job->unbound.count];

        pod->bound = pod->state == POD_PLACED;
    }
}

void cycle_place(struct session *session, struct pod *pod, enum pod_state state, struct node *node)
{
    cycle_place_on_gpus(session, pod, state, node, NULL);
}

void cycle_place_on_gpus(struct session *session, struct pod *pod, enum pod_state state,
                         struct node *node, struct gpu *const *choices)
{
    const enum room least = state == POD_PLACED ? ROOM_IDLE : ROOM_FUTURE;

    if (pod->kind->share != NULL)
        gpus_assign(session->cluster, pod, node,
                    choices != NULL ? choices : gpus_choose(session, pod->kind, node, least));
    undo_move(&session->undo, pod, state, node);
    VECTOR_PUSH(session->arena, &pod->job->unbound, pod);
    cycle_tell(session, pod->job, NULL, "%s %s on %s",
               state == POD_PLACED ? "places" : "reserves room for", pod->key, node->name);
}
