#include "engine/placement/view.h"

/* NULL if none have been written down. */
static bool *known_failures(const struct failures *failures, const struct role *role)
{
    VECTOR_EACH (known, &failures->roles) {
        if (known->role == role)
            return known->nodes;
    }
    return NULL;
}

bool *failures_of(struct session *session, struct failures *failures, const struct role *role)
{
    if (!failures->enabled || role->name[0] == '\0')
        return NULL;

    bool *nodes = known_failures(failures, role);
    if (nodes == NULL) {
        nodes = ARENA_ARRAY(session->scratch, bool, session->cluster->nodes.count);
        VECTOR_PUSH(session->scratch, &failures->roles, (struct role_failures){role, nodes});
    }
    return nodes;
}

/* Only the streak's last node has changed since its last pod was judged, and that had passed. */
static void end_streak(struct session *session, struct failures *failures)
{
    const struct streak streak = failures->streak;

    failures->streak.pod = NULL;
    if (streak.pod == NULL || streak.pod->role->tally.pending == 0)
        return;

    bool *failed = failures_of(session, failures, streak.pod->role);
    if (failed == NULL)
        return;

    const struct judgement *judgements = judgements_of(session, streak.pod->kind).by_node;
    for (size_t i = 0; i < session->cluster->nodes.count; i++)
        failed[i] = judgements[i].offer < streak.least && i != streak.node->index;
}

static struct view view_of(struct session *session, const struct pod *pod, bool *failed)
{
    const struct judgement *judgements = judgements_of(session, pod->kind).by_node;

    return (struct view){pod, judgements, ask_neighbour_filter(session, pod), failed};
}

bool view_has_failed_start(const struct view *view, const struct node *node)
{
    VECTOR_EACH (failed, &view->pod->failed_nodes) {
        if (*failed == node)
            return true;
    }
    return false;
}

static inline enum cause cause_at(const struct view *view, const struct node *node, size_t index)
{
    const struct verdict own = view->judgements[index].verdict;

    if (view->pod->failed_nodes.count > 0 && view_has_failed_start(view, node))
        return CAUSE_FAILED_START;
    if (view->neighbours != NULL && verdict_outweighs(view->neighbours[index], own))
        return view->neighbours[index].cause;
    return own.cause;
}

/* Returns whether the node is still in the running, and remembers if it is not. */
static inline bool survives(const struct view *view, size_t index, bool passes)
{
    if (view->failed == NULL)
        return passes;
    view->failed[index] |= !passes;
    return !view->failed[index];
}

static inline enum room room_at(const struct view *view, const struct node *node, size_t index,
                                enum room least)
{
    const enum room room = least == ROOM_NONE ? ROOM_IDLE : view->judgements[index].room;

    return room >= least && cause_at(view, node, index) == CAUSE_NONE ? room : ROOM_NONE;
}

static struct fit best_by_own_scores(const struct cluster *cluster, const struct view *view,
                                     enum room least)
{
    struct fit best = {NULL, ROOM_NONE};
    double best_score = 0;

    for (size_t i = 0; i < cluster->nodes.count; i++) {
        const enum room room = room_at(view, &cluster->nodes.items[i], i, least);
        const double score = view->judgements[i].score;

        if (survives(view, i, room != ROOM_NONE) &&
            (room > best.room || (room == best.room && score > best_score))) {
            best = (struct fit){&cluster->nodes.items[i], room};
            best_score = score;
        }
    }
    return best;
}

static int compare_options(const void *left, const void *right, void *unused)
{
    const struct node_option *a = left;
    const struct node_option *b = right;

    (void)unused;
    return a->score != b->score ? COMPARE(b->score, a->score)
                                : COMPARE(a->node->index, b->node->index);
}

/* Adds the rankings. NULL if there is no option. */
static struct node *best_option(struct session *session, const struct pod *pod,
                                struct option_list *options)
{
    const struct node_option *best = options->items;

    if (options->count > 1)
        ask_ranking(session->frame, pod, options);
    VECTOR_EACH (option, options) {
        if (option->score > best->score)
            best = option;
    }
    return best != NULL ? best->node : NULL;
}

/* Among the nodes that have as much room as `fit`. */
static struct node *best_by_ranking(struct session *session, const struct view *view,
                                    enum room least, struct fit fit)
{
    struct option_list options = {0};

    VECTOR_EACH (node, &session->cluster->nodes) {
        if (survives(view, node->index, true) &&
            room_at(view, node, node->index, least) == fit.room)
            VECTOR_PUSH(session->scratch, &options,
                        (struct node_option){node, view->judgements[node->index].score});
    }
    return best_option(session, view->pod, &options);
}

struct node *fit_nominated(const struct session *session, const struct pod *pod)
{
    return PB_HAS(pod->spec, nominated_node) ? session->cluster->node_at[pod->spec->nominated_node]
                                             : NULL;
}

/* Whatever else a pod minds can only rule out more nodes. */
static bool none_has_room(struct session *session, const struct pod *pod, enum room least)
{
    return !session->skips_shortcuts && judgements_of(session, pod->kind).best->offer < least;
}

static struct fit choose(struct session *session, const struct view *view, enum room least)
{
    if (none_has_room(session, view->pod, least)) {
        if (view->failed != NULL)
            memset(view->failed, true, session->cluster->nodes.count * sizeof *view->failed);
        return (struct fit){NULL, ROOM_NONE};
    }

    struct node *nominated = least != ROOM_NONE ? fit_nominated(session, view->pod) : NULL;

    if (nominated != NULL && room_at(view, nominated, nominated->index, least) != ROOM_NONE)
        return (struct fit){nominated, view->judgements[nominated->index].room};

    struct fit fit = best_by_own_scores(session->cluster, view, least);
    if (fit.node != NULL && ask_ranking_applies(session->frame, view->pod))
        fit.node = best_by_ranking(session, view, least, fit);
    return fit;
}

static bool failure_is_news(const struct session *session, const struct job *job)
{
    return job_progress_of(session, job)->obstacle.reason == REASON_NONE ||
           job == session->cycle->watch.job;
}

static void tell_failure(struct session *session, const struct view *view, enum room least)
{
    cycle_hinder(
        session, view->pod->job,
        (struct objection){REASON_NO_NODE_FITS, .misfit = misfit_of(session, view, least)});
}

static bool is_plain(struct session *session, const struct pod *pod)
{
    if (pod->failed_nodes.count > 0 || fit_nominated(session, pod) != NULL ||
        ask_ranking_applies(session->frame, pod))
        return false;

    const struct arena_mark mark = arena_mark(session->scratch);
    const bool minds_neighbours = ask_neighbour_filter(session, pod) != NULL;

    arena_rewind(session->scratch, mark);
    return !minds_neighbours;
}

/* What choose() would find, without its pass. No node means only that choose() has to look. */
static struct fit choose_at_once(struct session *session, const struct pod *pod, enum room least)
{
    if (session->skips_shortcuts || least == ROOM_NONE || !is_plain(session, pod))
        return (struct fit){NULL, ROOM_NONE};

    const struct judgement *best = judgements_of(session, pod->kind).best;
    if (best->offer < least)
        return (struct fit){NULL, ROOM_NONE};
    return (struct fit){&session->cluster->nodes.items[best->node], best->offer};
}

static struct fit choose_in_streak(struct session *session, const struct pod *pod, enum room least,
                                   struct failures *failures)
{
    const struct pod *last = failures->streak.pod;

    if (last != NULL && (last->role != pod->role || last->kind != pod->kind))
        end_streak(session, failures);
    if (known_failures(failures, pod->role) != NULL)
        return (struct fit){NULL, ROOM_NONE};

    const struct fit fit = choose_at_once(session, pod, least);
    if (fit.node != NULL)
        failures->streak = (struct streak){pod, fit.node, least};
    else
        end_streak(session, failures);
    return fit;
}

struct fit fit_best(struct session *session, const struct pod *pod, enum room least,
                    struct failures *failures)
{
    const struct fit quick = choose_in_streak(session, pod, least, failures);
    if (quick.node != NULL)
        return quick;

    bool *failed = failures_of(session, failures, pod->role);
    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, failed);
    const struct fit fit = choose(session, &view, least);

    if (fit.node == NULL && failure_is_news(session, pod->job))
        tell_failure(session, &view, least);
    arena_rewind(session->scratch, mark);
    return fit;
}

struct node *fit_top_score(struct session *session, const struct pod *pod, const bool *among)
{
    if (none_has_room(session, pod, ROOM_FUTURE))
        return NULL;

    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, NULL);
    struct option_list options = {.among = among};

    VECTOR_RESERVE(session->scratch, &options, session->cluster->nodes.count);
    VECTOR_EACH (node, &session->cluster->nodes) {
        const size_t index = (size_t)(node - session->cluster->nodes.items);

        if ((among == NULL || among[index]) &&
            room_at(&view, node, index, ROOM_FUTURE) != ROOM_NONE)
            VECTOR_PUSH(session->scratch, &options,
                        (struct node_option){node, view.judgements[index].score});
    }

    struct node *best = best_option(session, pod, &options);
    arena_rewind(session->scratch, mark);
    return best;
}

void fit_tell_failure(struct session *session, const struct pod *pod)
{
    if (!failure_is_news(session, pod->job))
        return;

    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, NULL);

    tell_failure(session, &view, ROOM_FUTURE);
    arena_rewind(session->scratch, mark);
}

struct option_list fit_curable(struct session *session, const struct pod *pod, bool scored,
                               struct failures *failures)
{
    const struct view view = view_of(session, pod, failures_of(session, failures, pod->role));
    struct option_list options = {0};

    VECTOR_EACH (node, &session->cluster->nodes) {
        if (survives(&view, node->index, !cause_is_incurable(cause_at(&view, node, node->index))))
            VECTOR_PUSH(session->scratch, &options,
                        (struct node_option){node, view.judgements[node->index].score});
    }
    if (scored && options.count > 1) {
        ask_ranking(session->frame, pod, &options);
        VECTOR_SORT(&options, compare_options, NULL);
    }
    return options;
}

enum cause fit_test(struct session *session, const struct pod *pod, const struct node *node)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, NULL);
    const enum cause cause = cause_at(&view, node, node->index);

    arena_rewind(session->scratch, mark);
    return cause;
}

bool *fit_open_nodes(struct session *session, const struct pod_kind *kind)
{
    const struct judgement *judgements = judgements_of(session, kind).by_node;
    bool *is_open = ARENA_ARRAY(session->scratch, bool, session->cluster->nodes.count);

    for (size_t i = 0; i < session->cluster->nodes.count; i++)
        is_open[i] = !cause_is_incurable(judgements[i].verdict.cause);
    return is_open;
}

struct node *fit_choose(struct session *session, const struct pod *pod, enum room least)
{
    if (none_has_room(session, pod, least))
        return NULL;

    const struct fit quick = choose_at_once(session, pod, least);
    if (quick.node != NULL)
        return quick.node;

    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, NULL);
    struct node *node = choose(session, &view, least).node;

    arena_rewind(session->scratch, mark);
    return node;
}

struct option_list fit_all(struct session *session, const struct pod *pod, enum room least,
                           bool scored)
{
    const struct view view = view_of(session, pod, NULL);
    struct option_list options = {0};

    VECTOR_EACH (node, &session->cluster->nodes) {
        if (room_at(&view, node, node->index, least) != ROOM_NONE)
            VECTOR_PUSH(session->scratch, &options,
                        (struct node_option){node, view.judgements[node->index].score});
    }
    if (scored)
        VECTOR_SORT(&options, compare_options, NULL);
    return options;
}

pb_node_misfit *fit_misfit(struct session *session, const struct pod *pod, enum room least)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, NULL);
    pb_node_misfit *misfit = misfit_of(session, &view, least);

    arena_rewind(session->scratch, mark);
    return misfit;
}
