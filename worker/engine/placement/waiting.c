/* Why a group waits. */
#include "engine/placement/report.h"
#include "engine/placement/wording.h"

struct pending_pods {
    uint32_t held;    /* placed by an earlier answer */
    uint32_t resumed; /* with room that an earlier answer has made */
    uint32_t unbound; /* placed in this cycle, in vain */
    uint32_t gated;
    uint32_t best_effort;
    uint32_t others;
};

static struct pending_pods count_pending(const struct job *job)
{
    struct pending_pods count = {0};

    VECTOR_EACH (entry, &job->pods) {
        const struct pod *pod = *entry;

        if (!pod->was_pending)
            continue;
        if (pod->held)
            count.held++;
        else if (pod->resumed)
            count.resumed++;
        else if (pod->state != POD_PENDING)
            count.unbound++;
        else if (pod->spec->gated)
            count.gated++;
        else if (pod->kind->best_effort)
            count.best_effort++;
        else
            count.others++;
    }
    return count;
}

static enum reason why_left_out(const struct workload *workload, struct text *why)
{
    if (workload->spec->problem[0] != '\0') {
        text_add(why, workload->spec->problem);
        return REASON_INVALID;
    }
    if (workload->queue == NULL) {
        text_add(why, "it names no queue");
        return REASON_NO_QUEUE;
    }
    text_printf(why, "there is no queue %s", workload->queue->name);
    return REASON_QUEUE_MISSING;
}

static enum reason tell_obstacle(struct session *session, const struct job *job,
                                 pb_decision *decision, struct text *why)
{
    const struct job_progress *progress = job_progress_of(session, job);
    const struct objection *obstacle = &progress->obstacle;
    pb_shortfall *shortfall = objection_shortfall(session->arena, obstacle);
    const char *plugin = obstacle->plugin;

    if (progress->placed_by_then > job->tally.placed && job->tally.placed < job->spec->min_pods)
        text_printf(why, "after %u of the %u pods that it needs, ", progress->placed_by_then,
                    job->spec->min_pods);
    if (obstacle->reason == REASON_NOT_ENQUEUED)
        text_add(why, "is not let into its queue: ");
    text_add(why, objection_text(session->scratch, obstacle));
    if (progress->remark != NULL)
        text_printf(why, "; %s", progress->remark);
    if (progress->search_was_cut_short)
        text_add(why, "; the search for victims ran out of its budget");
    else if (progress->sought_victims)
        text_add(why, "; no eviction helps");

    if (shortfall != NULL) {
        decision->shortfalls = arena_copy(session->arena, &shortfall, sizeof(pb_shortfall *));
        decision->n_shortfalls = 1;
    }

    /* If some node lacks only room, no plugin is to blame. */
    if (obstacle->misfit != NULL && obstacle->misfit->n_causes > 0 &&
        obstacle->misfit->closest_node[0] == '\0')
        plugin = obstacle->misfit->causes[0]->plugin;
    decision->misfit = obstacle->misfit;
    decision->plugin = pb_string(plugin != NULL ? plugin : "");
    return obstacle->reason;
}

static enum reason why_job_waits(struct session *session, const struct job *job,
                                 pb_decision *decision, struct text *why)
{
    const struct job_progress *progress = job_progress_of(session, job);
    const struct pending_pods pods = count_pending(job);

    if (pods.resumed > 0) {
        text_printf(why, "room is held for %u pod%s until its victims have gone", pods.resumed,
                    plural(pods.resumed));
        return REASON_HELD;
    }
    if (pods.held > 0 && pods.unbound + pods.best_effort + pods.others == 0) {
        text_add(why, "it has been placed, and the snapshot does not show it");
        return REASON_HELD;
    }
    if (progress->obstacle.reason != REASON_NONE)
        return tell_obstacle(session, job, decision, why);
    if (pods.gated > 0) {
        text_printf(why, "%u of its pods %s scheduling gates", pods.gated,
                    pods.gated == 1 ? "has" : "have");
        return REASON_GATED;
    }

    if (!job->enqueued)
        text_add(why, "no action of the policy lets it into its queue");
    else if (progress->search_was_cut_short)
        text_add(why, "the search for victims ran out of its budget");
    else if (progress->sought_victims)
        text_add(why, "no eviction helps, and no action of the policy places it without one");
    else if (pods.others == 0 && pods.best_effort > 0)
        text_add(why, "its pods request nothing, and only the action backfill places such pods");
    else
        text_add(why, "no action of the policy places its pods");
    return REASON_NOT_TRIED;
}

void placement_explain_wait(struct session *session, const struct workload *workload,
                            pb_decision *decision)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    struct text why = {.arena = session->scratch};
    const enum reason reason = workload->job != NULL
                                   ? why_job_waits(session, workload->job, decision, &why)
                                   : why_left_out(workload, &why);

    decision->reason = pb_string(reason_code(reason));
    decision->message = arena_strdup(session->arena, text_string(&why));
    arena_rewind(session->scratch, mark);
}
