#include <math.h>

#include "engine/placement/view.h"

/* Kinds beyond what this much holds share their places, and are judged afresh when they meet. */
enum {
    CACHE_BYTES = 48 << 20
};

struct kind_slot {
    const struct pod_kind *kind;
    struct judgement *judgements;
};

struct fit_cache {
    size_t slot_count;
    struct kind_slot *slots;
    size_t next_free; /* slots are handed out in turn */
    size_t *slot_of;  /* by kind; it may have lost that slot since */
};

struct fit_cache *fit_cache_create(const struct cluster *cluster)
{
    struct fit_cache *cache = ARENA_NEW(cluster->arena, struct fit_cache);
    const size_t affordable = CACHE_BYTES / ((cluster->nodes.count + 1) * sizeof(struct judgement));

    cache->slot_count = 1 + (affordable < cluster->kinds.count ? affordable : cluster->kinds.count);
    cache->slots = ARENA_ARRAY(cluster->arena, struct kind_slot, cache->slot_count);
    cache->slot_of = ARENA_ARRAY(cluster->arena, size_t, cluster->kinds.count);
    return cache;
}

static struct judgement *judgements_for(struct session *session, const struct pod_kind *kind)
{
    struct fit_cache *cache = session->cycle->fits;
    const size_t node_count = session->cluster->nodes.count;

    if (cache->slots[cache->slot_of[kind->index]].kind != kind) {
        struct kind_slot *slot = &cache->slots[cache->next_free];

        if (slot->kind == NULL)
            slot->judgements = ARENA_ARRAY(session->arena, struct judgement, node_count);
        else
            memset(slot->judgements, 0, node_count * sizeof *slot->judgements);
        slot->kind = kind;
        cache->slot_of[kind->index] = cache->next_free;
        cache->next_free = (cache->next_free + 1) % cache->slot_count;
    }
    return cache->slots[cache->slot_of[kind->index]].judgements;
}

static struct judgement judge(const struct session *session, const struct pod_kind *kind,
                              const struct node *node)
{
    struct judgement judgement = {
        .changes = session->cluster->node_changes[node->index],
        .verdict = ask_node_filter(session->frame, kind, node),
    };

    if (node_lacks(node, kind) == NONE)
        judgement.room = node_has_idle_room(node, kind) ? ROOM_IDLE : ROOM_FUTURE;
    if (!cause_is_incurable(judgement.verdict.cause))
        judgement.score = ask_node_score(session->frame, kind, node);
    return judgement;
}

static bool *failures_of(struct session *session, struct failures *failures,
                         const struct role *role)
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

static struct view view_of(struct session *session, const struct pod *pod, bool *failed)
{
    const struct cluster *cluster = session->cluster;
    struct judgement *judgements = judgements_for(session, pod->kind);

    for (size_t i = 0; i < cluster->nodes.count; i++) {
        if (judgements[i].changes != cluster->node_changes[i])
            judgements[i] = judge(session, pod->kind, &cluster->nodes.items[i]);
    }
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

/* Among the nodes that have as much room as `fit`. */
static struct node *best_by_ranking(struct session *session, const struct view *view,
                                    enum room least, struct fit fit)
{
    struct option_list options = {0};
    struct node_option best = {fit.node, -HUGE_VAL};

    VECTOR_EACH (node, &session->cluster->nodes) {
        if (survives(view, node->index, true) &&
            room_at(view, node, node->index, least) == fit.room)
            VECTOR_PUSH(session->scratch, &options,
                        (struct node_option){node, view->judgements[node->index].score});
    }
    ask_ranking(session->frame, view->pod, &options);
    VECTOR_EACH (option, &options) {
        if (option->score > best.score)
            best = *option;
    }
    return best.node;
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

struct fit fit_best(struct session *session, const struct pod *pod, enum room least,
                    struct failures *failures)
{
    bool *failed = failures_of(session, failures, pod->role);
    const struct arena_mark mark = arena_mark(session->scratch);
    const struct view view = view_of(session, pod, failed);
    const struct fit fit = choose(session, &view, least);
    const bool is_news = job_progress_of(session, pod->job)->obstacle.reason == REASON_NONE ||
                         pod->job == session->cycle->watch.job;

    if (fit.node == NULL && is_news)
        cycle_hinder(
            session, pod->job,
            (struct objection){REASON_NO_NODE_FITS, .misfit = misfit_of(session, &view, least)});
    arena_rewind(session->scratch, mark);
    return fit;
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
