#include "engine/placement/resume.h"

#include "base/text.h"
#include "engine/placement/fit.h"
#include "engine/placement/gpu_choice.h"
#include "engine/placement/orders.h"
#include "model/vectors.h"

static bool has_promise(const struct pod *pod)
{
    return pod_awaits_node(pod) && pod->promised_node != NULL;
}

static void place_as_promised(struct session *session, struct pod *pod, enum pod_state state,
                              struct gpu *const *gpus)
{
    cycle_place_on_gpus(session, pod, state, pod->promised_node, gpus);
    gpus_note_promise(pod, pod->promise, gpus);
}

static void honour_promise(struct session *session, struct pod *pod)
{
    struct node *node = pod->promised_node;
    const enum room room = node_room_for(node, pod->kind);

    if (room == ROOM_NONE || !ask_allowed(session->frame, pod))
        return;

    /* A curable failure may come from a victim that is still there. */
    const enum cause cause = fit_test(session, pod, node);
    const bool has_leavers = node->freeing[session->model->pods_resource] > 0;
    struct gpu *const *gpus = gpus_as_promised(session, pod->kind, node, pod->promise);
    const bool is_idle =
        room == ROOM_IDLE && (gpus == NULL || gpus_are_idle(pod->kind, node, gpus));
    if (cause == CAUSE_NONE && is_idle)
        place_as_promised(session, pod, POD_PLACED, gpus);
    else if (has_leavers && !cause_is_incurable(cause))
        place_as_promised(session, pod, POD_RESERVED, gpus);
}

static void resume_job(struct session *session, struct job *job)
{
    const size_t trial = undo_mark(&session->undo);
    struct heap pods = heap_of_pods(session, job, has_promise);
    struct pod *pod;

    while ((pod = heap_pop(&pods)) != NULL)
        honour_promise(session, pod);

    const bool is_ready = ask_ready(session->frame, job);
    if (!is_ready && (job->tally.reserved == 0 || !ask_viable(session->frame, job))) {
        cycle_tell(session, job, NULL,
                   "gives up the room that it was promised, which is too little");
        undo_rollback(&session->undo, trial);
        return;
    }
    cycle_keep(session, trial);
    cycle_list(session, job);
    if (is_ready)
        cycle_bind(job);
    VECTOR_EACH (entry, &job->pods) {
        if ((*entry)->promised_node != NULL && (*entry)->node != NULL && !(*entry)->bound)
            (*entry)->resumed = true;
    }
}

void resume_promised_pods(struct session *session)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    struct heap jobs = heap_of_jobs(session);
    struct job *job;

    session->cycle->action = "resume";
    VECTOR_EACH (entry, &session->cluster->jobs) {
        bool is_promised = false;

        /* Earlier answers have let it into its queue, though the snapshot may not show that. */
        VECTOR_EACH (pod, &(*entry)->pods) {
            is_promised |= has_promise(*pod);
            (*entry)->enqueued |= has_promise(*pod) || (*pod)->held;
        }
        if (is_promised && cycle_admits(session, *entry))
            heap_push(&jobs, *entry);
    }
    while ((job = heap_pop(&jobs)) != NULL)
        resume_job(session, job);
    arena_rewind(session->scratch, mark);
}
