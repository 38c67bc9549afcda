#include "engine/scenario/hunt.h"

#include "engine/scenario/forecast.h"

enum finding {
    FINDING_NO_FIT,
    FINDING_INVALID, /* it fits, and is not allowed */
    FINDING_SOLVED,
};

struct candidate_list {
    VECTOR_OF(struct candidate *);
};

struct solver {
    struct hunt *hunt;
    struct session *session;
    struct forecast *forecast;
    struct draw first_draw;           /* serves every prefix, until a part of a job is kept */
    size_t kept_parts;                /* chunks that are not the whole of their job */
    struct candidate_list *pooled_on; /* by node */
    const char *objector;             /* the last plugin that has ruled a trial out */
};

static bool is_whole_job(const struct chunk *chunk)
{
    return chunk->pods.count == chunk->candidate->whole->pods.count;
}

static void mark_kept(struct solver *solver, const struct chunk *chunk, int sign)
{
    VECTOR_EACH (pod, &chunk->pods)
        solver->hunt->is_kept[(*pod)->index] = sign > 0;
    chunk->candidate->kept_pods += (uint32_t)(sign * (int)chunk->pods.count);
    if (!is_whole_job(chunk))
        solver->kept_parts += (size_t)sign;
}

static void keep(struct solver *solver, struct chunk *chunk)
{
    VECTOR_PUSH(solver->session->outer_scratch, &solver->hunt->kept, chunk);
    mark_kept(solver, chunk, 1);
    forecast_keep(solver->forecast, chunk);
}

/* A pooled chunk may last no longer than its prefix. */
static void keep_pooled(struct solver *solver, const struct chunk *chunk)
{
    struct arena *arena = solver->session->outer_scratch;
    struct chunk *copy = arena_copy(arena, chunk, sizeof *chunk);

    copy->pods.items =
        arena_copy(arena, chunk->pods.items, chunk->pods.count * sizeof(struct pod *));
    keep(solver, copy);
}

/* What a trial that fits has done, for after it has been rolled back. In the scratch arena. */
struct aftermath {
    struct chunk_list hit_kept; /* chunks with a pod that is evicted or moved */
    struct chunk_list hit_extra;
    bool spares_kept;
    bool evicts; /* a pod has found no room again */
    struct loss_list losses;
};

static struct chunk_list chunks_hit(struct arena *arena, const struct chunk_list *chunks,
                                    bool *evicts)
{
    struct chunk_list hit = {0};

    VECTOR_EACH (chunk, chunks) {
        bool is_hit = false;

        VECTOR_EACH (pod, &(*chunk)->pods) {
            is_hit |= (*pod)->state == POD_EVICTED;
            *evicts |= pod_ends_evicted(*pod);
        }
        if (is_hit)
            VECTOR_PUSH(arena, &hit, *chunk);
    }
    return hit;
}

static bool play_out(struct solver *solver, const struct chunk_list *extra, struct aftermath *out)
{
    struct hunt *hunt = solver->hunt;
    struct session *session = solver->session;
    const size_t mark = undo_mark(&session->undo);
    const bool fits = trial_run(hunt, extra, false);

    if (fits) {
        out->hit_kept = chunks_hit(session->scratch, &hunt->kept, &out->evicts);
        out->hit_extra = chunks_hit(session->scratch, extra, &out->evicts);
        out->spares_kept = out->hit_kept.count < hunt->kept.count;
        if (hunt->rules->losses != LOSSES_ARE_NOT_JUDGED)
            out->losses = losses_of_trial(hunt);
    }
    undo_rollback(&session->undo, mark);
    return fits;
}

/* Returns whether the prefix fits. */
static bool foresee_or_play(struct solver *solver, const struct chunk_list *extra,
                            struct aftermath *out)
{
    const enum outlook outlook = forecast_trial(solver->forecast, extra, &out->losses);

    if (outlook == OUTLOOK_UNKNOWN)
        return play_out(solver, extra, out);
    out->hit_extra = *extra;
    out->evicts = solver->hunt->kept.count + extra->count > 0;
    return outlook == OUTLOOK_ALL_EVICTED;
}

static bool is_valid(struct solver *solver, const struct aftermath *aftermath)
{
    const struct hunt *hunt = solver->hunt;

    if (hunt->rules->only_moves && aftermath->evicts)
        return false;
    if (hunt->rules->losses == LOSSES_ARE_NOT_JUDGED)
        return true;

    const char *objector =
        ask_who_finds_unfair(solver->session->frame, &hunt->prefix, &aftermath->losses);
    if (objector != NULL)
        solver->objector = objector;
    return objector == NULL;
}

static void inherit(struct solver *solver, const struct aftermath *aftermath)
{
    if (aftermath->spares_kept) {
        forecast_forget_kept(solver->forecast);
        VECTOR_EACH (chunk, &solver->hunt->kept)
            mark_kept(solver, *chunk, -1);
        solver->hunt->kept.count = 0;
        VECTOR_EACH (chunk, &aftermath->hit_kept)
            keep(solver, *chunk);
    }
    VECTOR_EACH (chunk, &aftermath->hit_extra)
        keep_pooled(solver, *chunk);
}

static void commit(struct solver *solver, const struct chunk_list *extra)
{
    const size_t mark = undo_mark(&solver->session->undo);
    const bool fits = trial_run(solver->hunt, extra, true);

    BERTH_ASSERT(fits);
    cycle_keep(solver->session, mark);
}

static enum finding try_chunks(struct solver *solver, const struct chunk_list *extra)
{
    const struct hunt *hunt = solver->hunt;
    struct aftermath aftermath = {0};

    if (!foresee_or_play(solver, extra, &aftermath))
        return FINDING_NO_FIT;
    if (!is_valid(solver, &aftermath))
        return FINDING_INVALID;
    if (hunt->prefix.pods.count == hunt->step->pods.count)
        commit(solver, extra);
    else
        inherit(solver, &aftermath);
    return FINDING_SOLVED;
}

static int compare_positions(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE((*(struct chunk *const *)left)->position,
                   (*(struct chunk *const *)right)->position);
}

/* Tries all that is pooled of the jobs that have a pooled pod on the node. */
static enum finding try_node(struct solver *solver, const struct node *node)
{
    const struct candidate_list *candidates = &solver->pooled_on[node->index];
    double gpus = 0;

    VECTOR_EACH (candidate, candidates)
        gpus += (*candidate)->pooled_gpus;
    if (forecast_lacks_gpus(solver->forecast, gpus))
        return FINDING_NO_FIT;

    struct arena *arena = solver->session->scratch;
    const struct arena_mark mark = arena_mark(arena);
    struct chunk_list extra = {0};

    VECTOR_EACH (candidate, candidates) {
        VECTOR_EACH (chunk, &(*candidate)->pooled)
            VECTOR_PUSH(arena, &extra, *chunk);
    }
    VECTOR_SORT(&extra, compare_positions, NULL);

    const enum finding finding = try_chunks(solver, &extra);
    arena_rewind(arena, mark);
    return finding;
}

static void add_to_pool(struct solver *solver, struct chunk *chunk)
{
    struct arena *arena = solver->session->outer_scratch;
    struct candidate *candidate = chunk->candidate;

    chunk->position = solver->hunt->pool.count;
    VECTOR_PUSH(arena, &solver->hunt->pool, chunk);
    VECTOR_PUSH(arena, &candidate->pooled, chunk);
    candidate->pooled_pods += (uint32_t)chunk->pods.count;
    candidate->pooled_gpus += chunk->gpus;
    VECTOR_EACH (pod, &chunk->pods) {
        struct candidate_list *neighbours = &solver->pooled_on[(*pod)->node->index];
        bool is_listed = false;

        VECTOR_EACH (neighbour, neighbours)
            is_listed |= *neighbour == candidate;
        if (!is_listed)
            VECTOR_PUSH(arena, neighbours, candidate);
    }
}

/* The lists keep their memory for the next prefix. */
static void empty_pool(struct solver *solver)
{
    VECTOR_EACH (chunk, &solver->hunt->pool) {
        struct candidate *candidate = (*chunk)->candidate;

        candidate->pooled.count = candidate->pooled_pods = 0;
        candidate->pooled_gpus = 0;
        VECTOR_EACH (node, &candidate->nodes)
            solver->pooled_on[(*node)->index].count = 0;
    }
    solver->hunt->pool.count = 0;
}

/* KAI judges a trial by all that is pooled, tried or not. So from now on none would be valid. */
static bool spoils_pool(struct solver *solver, const struct candidate *candidate)
{
    const struct hunt *hunt = solver->hunt;
    const char *protector =
        ask_who_protects(solver->session->frame, hunt->rules->rule, hunt->step->job,
                         candidate->whole->job, candidate->kept_pods + candidate->pooled_pods);

    if (protector != NULL)
        solver->objector = protector;
    return protector != NULL;
}

static bool solve_with_pool(struct solver *solver, struct draw *draw)
{
    struct hunt *hunt = solver->hunt;
    struct chunk *chunk;

    for (size_t i = 0; --hunt->budget >= 0 && (chunk = draw_at(draw, i)) != NULL; i++) {
        const struct candidate *candidate = chunk->candidate;
        enum finding finding = FINDING_NO_FIT;

        if (!draw->skips_kept && candidate->kept_pods > 0)
            continue;
        add_to_pool(solver, chunk);
        if (spoils_pool(solver, candidate))
            return false;
        for (size_t k = 0;
             k < candidate->nodes.count && finding == FINDING_NO_FIT && hunt->budget >= 0; k++)
            finding = try_node(solver, candidate->nodes.items[k]);
        if (finding == FINDING_SOLVED)
            return true;
    }
    return false;
}

static bool solve_prefix(struct solver *solver)
{
    struct hunt *hunt = solver->hunt;
    struct arena *arena = solver->session->scratch;
    const struct arena_mark mark = arena_mark(arena);
    bool is_solved =
        hunt->kept.count > 0 && try_chunks(solver, &(struct chunk_list){0}) == FINDING_SOLVED;

    /* Skipping a whole job changes nothing of what is drawn after it. Skipping a part does. */
    if (!is_solved && solver->kept_parts == 0) {
        is_solved = solve_with_pool(solver, &solver->first_draw);
    } else if (!is_solved) {
        struct draw draw = draw_begin(hunt, arena, true);

        hunt->budget -= (int64_t)hunt->candidates.count;
        is_solved = solve_with_pool(solver, &draw);
    }
    empty_pool(solver);
    arena_rewind(arena, mark);
    return is_solved;
}

static bool solve(struct solver *solver)
{
    struct hunt *hunt = solver->hunt;
    struct bid *prefix = &hunt->prefix;

    *prefix = (struct bid){hunt->step->job, {hunt->step->pods.items}};
    VECTOR_EACH (pod, &hunt->step->pods) {
        prefix->min_pods = (uint32_t)++prefix->pods.count;
        prefix->cost = cost_add(prefix->cost, 1, kind_estimate((*pod)->kind));
        forecast_lengthen(solver->forecast, *pod);
        if (hunt->budget < 0 || !solve_prefix(solver))
            return false;
    }
    return true;
}

static void tell_outcome(const struct solver *solver, bool is_solved)
{
    const struct hunt *hunt = solver->hunt;
    struct session *session = solver->session;
    const struct job *job = hunt->step->job;
    const size_t count = hunt->candidates.count;

    if (is_solved) {
        VECTOR_EACH (pod, &hunt->step->pods)
            cycle_tell(session, job, NULL, "reserves room for %s on %s", (*pod)->key,
                       (*pod)->node->name);
    } else if (hunt->budget < 0) {
        job_progress_of(session, job)->search_was_cut_short = true;
        cycle_tell(session, job, NULL, "runs out of its budget at pod %zu of %zu",
                   hunt->prefix.pods.count, hunt->step->pods.count);
    } else {
        cycle_tell(session, job, solver->objector,
                   "finds no %sway for pod %zu of %zu, among %zu job%s",
                   solver->objector != NULL ? "allowed " : "", hunt->prefix.pods.count,
                   hunt->step->pods.count, count, plural(count));
    }
}

bool hunt_for_victims(struct session *session, const struct search_rules *rules,
                      const struct bid *step, int64_t budget)
{
    struct arena *arena = session->outer_scratch;
    struct hunt hunt = {session, rules, step, .budget = budget};
    struct solver solver = {&hunt, session};

    job_progress_of(session, step->job)->sought_victims = true;
    if (!hunt_gather_candidates(&hunt)) {
        cycle_tell(session, step->job, NULL, "finds no job that it may evict");
        return false;
    }
    solver.forecast = forecast_create(&hunt);
    if (!forecast_has_hope(solver.forecast)) {
        cycle_tell(session, step->job, NULL,
                   "would not fit even without the %zu job%s that it may evict",
                   hunt.candidates.count, plural(hunt.candidates.count));
        return false;
    }

    hunt.is_kept = ARENA_ARRAY(arena, bool, session->cluster->pods.count);
    hunt_prepare_trials(&hunt);
    solver.first_draw = draw_begin(&hunt, arena, false);
    solver.pooled_on = ARENA_ARRAY(arena, struct candidate_list, session->cluster->nodes.count);

    const bool is_solved = solve(&solver);
    tell_outcome(&solver, is_solved);
    return is_solved;
}
