#include "engine/placement/view.h"

/* Kinds beyond what this much holds share their places, and are judged afresh when they meet. */
enum {
    CACHE_BYTES = 48 << 20
};

struct kind_slot {
    const struct pod_kind *kind;
    struct judgement *judgements;
    uint64_t changes;   /* the cluster's plus 1, when all were last up to date; else 0 */
    size_t roomy_count; /* of nodes that will have room */
};

struct fit_cache {
    size_t slot_limit;
    VECTOR(struct kind_slot *) slots;
    size_t next_free;                   /* once all are made, slots are handed on in turn */
    VECTOR(struct kind_slot *) slot_of; /* by kind; NULL, or it may have lost that slot since */
};

struct fit_cache *fit_cache_create(const struct cluster *cluster)
{
    struct fit_cache *cache = ARENA_NEW(cluster->arena, struct fit_cache);

    cache->slot_limit = 1 + CACHE_BYTES / ((cluster->nodes.count + 1) * sizeof(struct judgement));
    return cache;
}

static struct kind_slot *clear_a_slot(struct session *session)
{
    struct fit_cache *cache = session->cycle->fits;
    const size_t node_count = session->cluster->nodes.count;
    struct kind_slot *slot;

    if (cache->slots.count < cache->slot_limit) {
        slot = ARENA_NEW(session->arena, struct kind_slot);
        slot->judgements = ARENA_ARRAY(session->arena, struct judgement, node_count);
        VECTOR_PUSH(session->arena, &cache->slots, slot);
        return slot;
    }
    slot = cache->slots.items[cache->next_free];
    cache->next_free = (cache->next_free + 1) % cache->slot_limit;
    memset(slot->judgements, 0, node_count * sizeof *slot->judgements);
    *slot = (struct kind_slot){.judgements = slot->judgements};
    return slot;
}

static struct kind_slot *slot_for(struct session *session, const struct pod_kind *kind)
{
    struct fit_cache *cache = session->cycle->fits;

    while (cache->slot_of.count <= kind->index)
        VECTOR_PUSH(session->arena, &cache->slot_of, NULL);

    struct kind_slot **slot = &cache->slot_of.items[kind->index];
    if (*slot == NULL || (*slot)->kind != kind) {
        *slot = clear_a_slot(session);
        (*slot)->kind = kind;
    }
    return *slot;
}

static struct judgement judge(const struct session *session, const struct pod_kind *kind,
                              const struct node *node)
{
    struct judgement judgement = {
        .changes = session->cluster->node_changes[node->index],
        .verdict = ask_node_filter(session->frame, kind, node),
        .room = node_room_for(node, kind),
    };

    if (!cause_is_incurable(judgement.verdict.cause))
        judgement.score = ask_node_score(session->frame, kind, node);
    return judgement;
}

bool *failures_of(struct session *session, struct failures *failures, const struct role *role)
{
    if (!failures->enabled || role->name[0] == '\0')
        return NULL;
    VECTOR_EACH (known, &failures->roles) {
        if (known->role == role)
            return known->nodes;
    }

    bool *nodes = ARENA_ARRAY(session->scratch, bool, session->cluster->nodes.count);
    VECTOR_PUSH(session->scratch, &failures->roles, (struct role_failures){role, nodes});
    return nodes;
}

static const struct kind_slot *judge_changed_nodes(struct session *session,
                                                   const struct pod_kind *kind)
{
    const struct cluster *cluster = session->cluster;
    struct kind_slot *slot = slot_for(session, kind);

    if (slot->changes == cluster->changes + 1)
        return slot;
    for (size_t i = 0; i < cluster->nodes.count; i++) {
        struct judgement *judgement = &slot->judgements[i];
        if (judgement->changes == cluster->node_changes[i])
            continue;

        slot->roomy_count -= judgement->room != ROOM_NONE;
        *judgement = judge(session, kind, &cluster->nodes.items[i]);
        slot->roomy_count += judgement->room != ROOM_NONE;
    }
    slot->changes = cluster->changes + 1;
    return slot;
}

static struct view view_of(struct session *session, const struct pod *pod, bool *failed)
{
    const struct judgement *judgements = judge_changed_nodes(session, pod->kind)->judgements;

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

static struct fit choose(struct session *session, const struct view *view, enum room least)
{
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

struct fit fit_best(struct session *session, const struct pod *pod, enum room least,
                    struct failures *failures)
{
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
    if (judge_changed_nodes(session, pod->kind)->roomy_count == 0)
        return NULL;

    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, NULL);
    struct option_list options = {.among = among};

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
    const struct judgement *judgements = judge_changed_nodes(session, kind)->judgements;
    bool *is_open = ARENA_ARRAY(session->scratch, bool, session->cluster->nodes.count);

    for (size_t i = 0; i < session->cluster->nodes.count; i++)
        is_open[i] = !cause_is_incurable(judgements[i].verdict.cause);
    return is_open;
}

struct node *fit_choose(struct session *session, const struct pod *pod, enum room least)
{
    if (judge_changed_nodes(session, pod->kind)->roomy_count == 0)
        return NULL;

    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, NULL);
    struct node *node = choose(session, &view, least).node;

    arena_rewind(session->scratch, mark);
    return node;
}

struct option_list fit_all(struct session *session, const struct pod *pod, enum room least)
{
    const struct view view = view_of(session, pod, NULL);
    struct option_list options = {0};

    VECTOR_EACH (node, &session->cluster->nodes) {
        if (room_at(&view, node, node->index, least) != ROOM_NONE)
            VECTOR_PUSH(session->scratch, &options,
                        (struct node_option){node, view.judgements[node->index].score});
    }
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
