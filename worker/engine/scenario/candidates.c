/* Whom a hunt may evict, and in which order their chunks are drawn. */
#include "engine/scenario/hunt.h"

/* A job that has got a pod or a promise in this cycle is left alone. */
static bool can_be_evicted(const struct job *job)
{
    if (!job->spec->preemptable || job_active(job) == 0 || job->tally.reserved > 0)
        return false;
    VECTOR_EACH (entry, &job->pods) {
        const struct pod *pod = *entry;

        if (pod->state == POD_PLACED && (!pod_can_be_victim(pod) || pod->node == NULL))
            return false;
    }
    return jobs_order_refusal(job->queue) == REASON_NONE;
}

/* For the claimant's story. */
static void note_fate(struct session *session, const struct job *claimant, const struct job *job,
                      const char *protector)
{
    if (claimant != session->cycle->watch.job)
        return;
    VECTOR_EACH (pod, &job->pods) {
        if ((*pod)->state == POD_PLACED)
            session->cycle->watch.spared_by[(*pod)->index] = protector != NULL ? protector : "";
    }
}

static bool is_candidate(void *context, const struct job *job)
{
    const struct hunt *hunt = context;
    const struct job *claimant = hunt->step->job;

    if (!hunt->rules->is_candidate(claimant, job) || !can_be_evicted(job))
        return false;

    const char *protector =
        ask_who_protects(hunt->session->frame, hunt->rules->rule, claimant, job, 0);
    note_fate(hunt->session, claimant, job, protector);
    return protector == NULL;
}

static void add_candidate(struct hunt *hunt, struct bid *whole)
{
    struct arena *arena = hunt->session->outer_scratch;
    struct candidate *candidate = ARENA_NEW(arena, struct candidate);

    candidate->whole = whole;
    hunt->candidate_of[whole->job->index] = candidate;
    VECTOR_PUSH(arena, &hunt->candidates, candidate);
}

bool hunt_gather_candidates(struct hunt *hunt)
{
    struct session *session = hunt->session;
    struct arena *arena = session->outer_scratch;

    hunt->candidate_of = ARENA_ARRAY(arena, struct candidate *, session->cluster->jobs.count);
    if (hunt->rules->most_candidates == SIZE_MAX) {
        VECTOR_EACH (job, &session->cluster->jobs) {
            if (is_candidate(hunt, *job))
                add_candidate(hunt, bid_of_active_pods(session, arena, *job));
        }
    } else {
        struct jobs_order *order = jobs_order_of_victims(session, arena, is_candidate, hunt);

        while (hunt->candidates.count < hunt->rules->most_candidates && !jobs_order_is_empty(order))
            add_candidate(hunt, jobs_order_pop(order));
    }
    return hunt->candidates.count > 0;
}

struct draw draw_begin(struct hunt *hunt, struct arena *arena, bool skips_kept)
{
    const struct order_options options = {.of_victims = true, .depth = ANY_DEPTH};
    struct draw draw = {hunt, arena, jobs_order_create(hunt->session, arena, options), skips_kept};

    VECTOR_EACH (candidate, &hunt->candidates)
        jobs_order_push(draw.order, (*candidate)->whole);
    return draw;
}

static struct pod_list next_chunk_of(const struct bid *bid)
{
    if (bid->active > bid->min_pods)
        return (struct pod_list){&bid->pods.items[bid->pods.count - 1], 1};
    return bid->pods;
}

static bool has_kept_pod(const struct hunt *hunt, const struct pod_list *pods)
{
    VECTOR_EACH (pod, pods) {
        if (hunt->is_kept[(*pod)->index])
            return true;
    }
    return false;
}

static void push_without_kept(struct draw *draw, const struct bid *bid)
{
    struct pod_list rest = {0};

    VECTOR_EACH (pod, &bid->pods) {
        if (!draw->hunt->is_kept[(*pod)->index])
            VECTOR_PUSH(draw->arena, &rest, *pod);
    }
    if (rest.count > 0)
        jobs_order_push(draw->order, bid_of_pods(draw->arena, bid->job, rest));
}

static void push_without_last(struct draw *draw, const struct bid *bid)
{
    struct bid *rest = arena_copy(draw->arena, bid, sizeof *bid);

    rest->active--;
    rest->pods.count--;
    rest->cost = cost_add(rest->cost, -1, bid->pods.items[rest->pods.count]->kind->cost);
    jobs_order_push(draw->order, rest);
}

static int compare_nodes(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE((*(struct node *const *)left)->index, (*(struct node *const *)right)->index);
}

static void list_nodes(struct arena *arena, struct candidate *candidate)
{
    size_t distinct = 0;

    VECTOR_EACH (pod, &candidate->whole->job->pods) {
        if ((*pod)->node != NULL)
            VECTOR_PUSH(arena, &candidate->nodes, (*pod)->node);
    }
    VECTOR_SORT(&candidate->nodes, compare_nodes, NULL);
    VECTOR_EACH (node, &candidate->nodes) {
        if (distinct == 0 || candidate->nodes.items[distinct - 1] != *node)
            candidate->nodes.items[distinct++] = *node;
    }
    candidate->nodes.count = distinct;
}

static struct chunk *new_chunk(struct draw *draw, const struct bid *bid)
{
    struct chunk *chunk = ARENA_NEW(draw->arena, struct chunk);

    *chunk = (struct chunk){draw->hunt->candidate_of[bid->job->index], next_chunk_of(bid)};
    VECTOR_EACH (pod, &chunk->pods) {
        const struct pod_kind *kind = (*pod)->kind;

        chunk->gpus += kind->share != NULL ? kind->share->gpu_count : kind_whole_gpus(kind);
    }
    if (chunk->candidate->nodes.count == 0)
        list_nodes(draw->hunt->session->outer_scratch, chunk->candidate);
    return chunk;
}

struct chunk *draw_at(struct draw *draw, size_t position)
{
    while (position == draw->drawn.count) {
        const struct bid *bid = jobs_order_pop(draw->order);
        if (bid == NULL)
            return NULL;

        const struct pod_list pods = next_chunk_of(bid);
        if (draw->skips_kept && has_kept_pod(draw->hunt, &pods)) {
            push_without_kept(draw, bid);
            continue;
        }
        VECTOR_PUSH(draw->arena, &draw->drawn, new_chunk(draw, bid));
        if (pods.count < bid->pods.count)
            push_without_last(draw, bid);
    }
    return draw->drawn.items[position];
}
