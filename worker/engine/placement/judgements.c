#include "engine/placement/judgements.h"

#include "model/node_recency.h"

/* There is room for this many kinds, or for as many as fit in this much if that is more. Further
 * ones share their places, and are judged afresh when they meet. */
enum {
    LEAST_SLOTS = 256,
    CACHE_BYTES = 48 << 20,
};

struct kind_slot {
    const struct pod_kind *kind;
    uint64_t time; /* the cluster's node_clock, when all were last up to date; else 0 */
    size_t open_counts[ROOM_IDLE + 1];
    struct known_misfit known_misfit;
    struct tournament tournament;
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
    const size_t fitting = CACHE_BYTES / ((cluster->nodes.count + 1) * sizeof(struct judgement));

    cache->slot_limit = fitting > LEAST_SLOTS ? fitting : LEAST_SLOTS;
    return cache;
}

static struct kind_slot *take_a_slot(struct session *session)
{
    struct fit_cache *cache = session->cycle->fits;
    struct kind_slot *slot;

    if (cache->slots.count < cache->slot_limit) {
        slot = ARENA_NEW(session->arena, struct kind_slot);
        tournament_open(&slot->tournament, session->arena, session->cluster->nodes.count);
        VECTOR_PUSH(session->arena, &cache->slots, slot);
        return slot;
    }
    slot = cache->slots.items[cache->next_free];
    cache->next_free = (cache->next_free + 1) % cache->slot_limit;
    slot->time = 0;
    slot->known_misfit.time = 0;
    return slot;
}

static struct kind_slot *slot_for(struct session *session, const struct pod_kind *kind)
{
    struct fit_cache *cache = session->cycle->fits;

    while (cache->slot_of.count <= kind->index)
        VECTOR_PUSH(session->arena, &cache->slot_of, NULL);

    struct kind_slot **slot = &cache->slot_of.items[kind->index];
    if (*slot == NULL || (*slot)->kind != kind) {
        *slot = take_a_slot(session);
        (*slot)->kind = kind;
    }
    return *slot;
}

static inline struct judgement judge(const struct session *session, const struct pod_kind *kind,
                                     uint32_t index)
{
    const struct node *node = &session->cluster->nodes.items[index];
    const struct verdict verdict = ask_node_filter(session->frame, kind, node);

    if (cause_is_incurable(verdict.cause))
        return (struct judgement){.node = index, .verdict = verdict};

    const enum room room = node_room_for(node, kind);
    return (struct judgement){
        .score = ask_node_score(session->frame, kind, node),
        .node = index,
        .verdict = verdict,
        .room = room,
        .offer = verdict.cause == CAUSE_NONE ? room : ROOM_NONE,
    };
}

/* With the sign -1 it takes it off. */
static inline void count(struct kind_slot *slot, const struct judgement *judgement, int sign)
{
    if (!cause_is_incurable(judgement->verdict.cause))
        slot->open_counts[judgement->room] += (size_t)sign;
}

static void judge_all_nodes(const struct session *session, struct kind_slot *slot)
{
    struct judgement *by_node = slot->tournament.rounds[0].entries;

    memset(slot->open_counts, 0, sizeof slot->open_counts);
    for (uint32_t i = 0; i < session->cluster->nodes.count; i++) {
        by_node[i] = judge(session, slot->kind, i);
        count(slot, &by_node[i], 1);
    }
    tournament_play(&slot->tournament);
}

static void judge_changed_nodes(const struct session *session, struct kind_slot *slot)
{
    const struct judgement *by_node = slot->tournament.rounds[0].entries;

    EACH_NODE_CHANGED_SINCE (index, session->cluster, slot->time)
        tournament_prefetch(&slot->tournament, index);
    EACH_NODE_CHANGED_SINCE (index, session->cluster, slot->time) {
        const struct judgement judgement = judge(session, slot->kind, index);

        count(slot, &by_node[index], -1);
        count(slot, &judgement, 1);
        tournament_enter(&slot->tournament, judgement);
    }
}

struct judgements judgements_of(struct session *session, const struct pod_kind *kind)
{
    struct kind_slot *slot = slot_for(session, kind);

    if (slot->time == 0 || session->skips_shortcuts)
        judge_all_nodes(session, slot);
    else
        judge_changed_nodes(session, slot);
    slot->time = session->cluster->node_clock;

    return (struct judgements){
        .by_node = slot->tournament.rounds[0].entries,
        .best = tournament_winner(&slot->tournament),
        .open_counts = slot->open_counts,
        .known_misfit = &slot->known_misfit,
    };
}
