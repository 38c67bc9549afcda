/* One trial of a hunt, played out on the cluster. */
#include "engine/placement/fit.h"
#include "engine/placement/gpu_choice.h"
#include "engine/scenario/hunt.h"
#include "engine/scenario/notice.h"
#include "engine/turns/spare.h"

enum {
    NODES_IN_A_STEP = 50
};

struct trial {
    struct hunt *hunt;
    struct session *session;
    bool *among;
    struct job_list victims;
};

static bool all_pods_want_gpu(const struct job *job)
{
    VECTOR_EACH (pod, &job->pods) {
        if (!kind_wants_gpu((*pod)->kind))
            return false;
    }
    return true;
}

static bool reaches_other_queues(const struct hunt *hunt)
{
    VECTOR_EACH (candidate, &hunt->candidates) {
        if ((*candidate)->whole->job->queue != hunt->step->job->queue)
            return true;
    }
    return false;
}

void hunt_prepare_trials(struct hunt *hunt)
{
    struct session *session = hunt->session;
    struct arena *arena = session->outer_scratch;

    if (all_pods_want_gpu(hunt->step->job)) {
        hunt->always_among = ARENA_ARRAY(arena, bool, session->cluster->nodes.count);
        VECTOR_EACH (node, &session->cluster->nodes)
            hunt->always_among[node->index] =
                node_future_gpus(node) > 0 || node_spare_gpus(node).thousandths > 0;
    }

    /* Within one queue, no third job changes which of two goes first. */
    if (!reaches_other_queues(hunt))
        return;

    const struct job_list waiting = jobs_with_waiting_pods(session->cluster, arena);
    VECTOR_EACH (job, &waiting) {
        if (*job != hunt->step->job)
            VECTOR_PUSH(arena, &hunt->bystanders, bid_for_step(session, arena, *job));
    }
}

static bool is_victim(const struct hunt *hunt, const struct job *job)
{
    const struct candidate *candidate = hunt->candidate_of[job->index];

    return candidate != NULL && candidate->seen_in == hunt->visit;
}

struct jobs_order *trial_order(struct hunt *hunt)
{
    struct jobs_order *order = jobs_order_create(hunt->session, hunt->session->scratch,
                                                 (struct order_options){.depth = ANY_DEPTH});

    jobs_order_push(order, &hunt->prefix);
    VECTOR_EACH (bid, &hunt->bystanders) {
        if (!is_victim(hunt, (*bid)->job))
            jobs_order_push(order, *bid);
    }
    hunt->budget -= (int64_t)hunt->bystanders.count;
    return order;
}

/* They tell of the queues as they are before the batch is evicted. */
static void write_notices(struct trial *trial, const struct chunk_list *batch)
{
    const struct hunt *hunt = trial->hunt;
    struct herald herald = herald_of(trial->session, hunt->rules->rule, hunt->step->job);

    VECTOR_EACH (chunk, batch) {
        VECTOR_EACH (pod, &(*chunk)->pods) {
            struct eviction *eviction = &trial->session->cycle->evictions[(*pod)->index];

            *eviction = herald_notice(&herald, *pod);
            eviction->claimant = hunt->step->pods.items[0];
        }
    }
}

static void evict(struct trial *trial, const struct chunk_list *batch, bool is_final)
{
    struct session *session = trial->session;

    if (is_final)
        write_notices(trial, batch);
    VECTOR_EACH (entry, batch) {
        const struct chunk *chunk = *entry;

        if (!is_victim(trial->hunt, chunk_job(chunk)))
            VECTOR_PUSH(session->scratch, &trial->victims, chunk_job(chunk));
        chunk->candidate->seen_in = trial->hunt->visit;
        VECTOR_EACH (pod, &chunk->pods) {
            undo_move(&session->undo, *pod, POD_EVICTED, (*pod)->node);
            session->cycle->evictions[(*pod)->index].is_on_trial = true;
            if (trial->among != NULL)
                trial->among[(*pod)->node->index] = true;
        }
        trial->hunt->budget -= (int64_t)chunk->pods.count;
    }
}

static void end_trial_of(struct session *session, const struct chunk_list *batch)
{
    VECTOR_EACH (chunk, batch) {
        VECTOR_EACH (pod, &(*chunk)->pods)
            session->cycle->evictions[(*pod)->index].is_on_trial = false;
    }
}

static bool is_back_in_place(const struct pod *pod, const struct node *node,
                             struct gpu *const *choices)
{
    if (pod->node != node)
        return false;
    for (uint32_t i = 0; choices != NULL && i < pod->kind->share->gpu_count; i++) {
        if (!pod_is_on_gpu(pod, choices[i]))
            return false;
    }
    return true;
}

/* A victim is spared if this is where it was, and otherwise moved. */
static void promise(struct session *session, struct pod *pod, struct node *node)
{
    struct gpu *const *choices =
        pod->kind->share != NULL ? gpus_choose(session, pod->kind, node, ROOM_FUTURE) : NULL;

    if (is_back_in_place(pod, node, choices)) {
        undo_move(&session->undo, pod, POD_PLACED, node);
        return;
    }

    struct pod *arrival = pod->state == POD_EVICTED ? pod_successor(session->cluster, pod) : pod;
    if (choices != NULL)
        gpus_assign(session->cluster, arrival, node, choices);
    undo_move(&session->undo, arrival, POD_RESERVED, node);
}

static bool promise_step(struct trial *trial, const struct bid *bid)
{
    struct session *session = trial->session;
    const size_t mark = undo_mark(&session->undo);

    if (!ask_affordable(session->frame, bid->job, pods_known_cost(&bid->pods)))
        return false;
    VECTOR_EACH (pod, &bid->pods) {
        struct node *node = fit_top_score(session, *pod, trial->among);

        trial->hunt->budget -= 1 + (int64_t)session->cluster->nodes.count / NODES_IN_A_STEP;
        if (node == NULL) {
            undo_rollback(&session->undo, mark);
            return false;
        }
        promise(session, *pod, node);
    }
    return true;
}

static bool play(struct trial *trial)
{
    struct hunt *hunt = trial->hunt;
    struct jobs_order *order = trial_order(hunt);

    VECTOR_EACH (job, &trial->victims)
        jobs_order_push_job(order, *job);
    for (size_t turns_left = trial->victims.count + 1; turns_left > 0;) {
        const struct bid *bid = jobs_order_pop(order);
        const bool is_prefix = bid == &hunt->prefix;

        if (!is_prefix && !is_victim(hunt, bid->job))
            continue;
        if (!promise_step(trial, bid) && is_prefix)
            return false;
        turns_left--;
    }
    return true;
}

bool trial_run(struct hunt *hunt, const struct chunk_list *extra, bool is_final)
{
    struct session *session = hunt->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    struct trial trial = {hunt, session};

    if (hunt->always_among != NULL)
        trial.among = arena_copy(session->scratch, hunt->always_among,
                                 session->cluster->nodes.count * sizeof(bool));
    hunt->visit++;
    evict(&trial, &hunt->kept, is_final);
    evict(&trial, extra, is_final);

    const bool fits = play(&trial);
    end_trial_of(session, &hunt->kept);
    end_trial_of(session, extra);
    arena_rewind(session->scratch, mark);
    return fits;
}
