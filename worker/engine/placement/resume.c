#include "engine/placement/resume.h"

#include "engine/placement/fit.h"
#include "engine/placement/orders.h"

static bool has_promise(const struct pod *pod)
{
    return pod_awaits_node(pod) && pod->promised_node != NULL;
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
    if (cause == CAUSE_NONE && room == ROOM_IDLE)
        cycle_place(session, pod, POD_PLACED, node);
    else if (has_leavers && !cause_is_incurable(cause))
        cycle_place(session, pod, POD_RESERVED, node);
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
