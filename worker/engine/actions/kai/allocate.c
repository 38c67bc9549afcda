/* Gives jobs one step at a time: first a gang's minimum, whole or not at all, and then a pod a
 * turn. A job whose step fails is done with, and holds up no other. */
#include "engine/actions/kai/allocate.h"

#include "engine/placement/fit.h"
#include "engine/placement/gpu_choice.h"
#include "engine/turns/ask.h"
#include "engine/turns/line.h"
#include "engine/turns/spare.h"

static bool can_start_now(struct session *session, const struct pod_kind *kind,
                          const struct node *node)
{
    return kind_fits_idle(session->cluster, kind, node) &&
           (kind->share == NULL ||
            gpus_are_idle(kind, node, gpus_choose(session, kind, node, ROOM_FUTURE)));
}

static bool place_pods(struct session *session, const struct pod_list *pods)
{
    VECTOR_EACH (entry, pods) {
        struct pod *pod = *entry;
        struct node *node = fit_top_score(session, pod, NULL);

        if (node == NULL) {
            fit_tell_failure(session, pod);
            return false;
        }
        cycle_place(session, pod,
                    can_start_now(session, pod->kind, node) ? POD_PLACED : POD_RESERVED, node);
    }
    return true;
}

/* A gang of which a part has to wait for room waits as a whole. */
static void bind_or_promise(struct session *session, const struct bid *bid)
{
    struct job *job = bid->job;

    if (job_active(job) - job->tally.reserved >= job_min(job)) {
        cycle_bind(job);
        return;
    }
    cycle_tell(session, job, NULL, "starts none of them before all have room");
    VECTOR_EACH (pod, &bid->pods)
        pod_move(session->cluster, *pod, POD_RESERVED, (*pod)->node);
}

bool allocate_step(struct session *session, const struct bid *bid)
{
    const size_t trial = undo_mark(&session->undo);
    struct objection why = {0};

    if (!ask_cost_gate(session->frame, ASK_AFFORDABLE, bid->job, pods_known_cost(&bid->pods),
                       &why)) {
        cycle_hinder(session, bid->job, why);
        return false;
    }
    if (!place_pods(session, &bid->pods)) {
        undo_rollback(&session->undo, trial);
        return false;
    }
    cycle_keep(session, trial);
    bind_or_promise(session, bid);
    return true;
}

static void run(struct session *session, const struct arguments *arguments)
{
    struct jobs_order *order = line_up(session, arguments, false);
    const struct bid *bid;

    while ((bid = jobs_order_pop(order)) != NULL) {
        const struct arena_mark mark = arena_mark(session->scratch);

        cycle_list(session, bid->job);
        const bool has_grown = allocate_step(session, bid);
        arena_rewind(session->scratch, mark);
        if (has_grown && job_waiting(bid->job) > 0)
            jobs_order_push_job(order, bid->job);
    }
}

const struct action action_kai_allocate = {
    .name = "allocate",
    .summary = "places jobs that fit without evicting, and grows elastic ones a pod at a time",
    .parameters = (const struct parameter[]){QUEUE_DEPTH_PARAMETER, {NULL}},
    .run = run,
};
