#include "replay/what_if/differences.h"

#include <inttypes.h>

#include "wire/workload_index.h"

/* Words */

struct words {
    VECTOR_OF(const char *);
};

static int compare_words(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, and each once. */
static const char *joined(struct arena *arena, struct words words)
{
    struct text text = {.arena = arena};

    VECTOR_SORT(&words, compare_words, NULL);
    for (size_t i = 0; i < words.count; i++) {
        if (i == 0 || !text_equal(words.items[i - 1], words.items[i]))
            text_printf(&text, "%s%s", i > 0 ? " " : "", words.items[i]);
    }
    return text_string(&text);
}

struct targets difference_targets(const pb_difference *difference, enum side side)
{
    const pb_decision *decision = difference_decision(difference, side);

    if (decision != NULL)
        return (struct targets){decision->targets, decision->n_targets};
    if (side == SIDE_BEFORE)
        return (struct targets){difference->evictions_before, difference->n_evictions_before};
    return (struct targets){difference->evictions_after, difference->n_evictions_after};
}

static bool all_name_pods(struct targets targets)
{
    for (size_t i = 0; i < targets.count; i++) {
        if (targets.items[i]->n_pods == 0)
            return false;
    }
    return true;
}

/* A profile that knows no pods evicts the same work as one that names them all. */
static struct words victims_of(struct arena *arena, const pb_difference *difference, enum side side)
{
    const struct targets targets = difference_targets(difference, side);
    const bool by_pod = all_name_pods(difference_targets(difference, SIDE_BEFORE)) &&
                        all_name_pods(difference_targets(difference, SIDE_AFTER));
    struct words words = {0};

    for (size_t i = 0; i < targets.count; i++) {
        const pb_target *target = targets.items[i];

        if (target->already_evicted)
            continue;
        if (!by_pod)
            VECTOR_PUSH(arena, &words, target->workload);
        for (size_t k = 0; by_pod && k < target->n_pods; k++)
            VECTOR_PUSH(arena, &words, target->pods[k]);
    }
    return words;
}

/* "SET:", where there is more than one to tell apart. */
static const char *prefix_of(struct arena *arena, const pb_decision *decision,
                             const pb_pod_set_grant *grant)
{
    return decision->n_pod_sets > 1 ? arena_printf(arena, "%s:", grant->name) : "";
}

static struct words counts_of(struct arena *arena, const pb_decision *decision)
{
    struct words words = {0};

    for (size_t i = 0; i < decision->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = decision->pod_sets[i];

        VECTOR_PUSH(
            arena, &words,
            arena_printf(arena, "%s%" PRIu32, prefix_of(arena, decision, grant), grant->count));
    }
    return words;
}

static struct words flavors_of(struct arena *arena, const pb_decision *decision)
{
    struct words words = {0};

    for (size_t i = 0; i < decision->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = decision->pod_sets[i];

        for (size_t k = 0; k < grant->n_flavors; k++)
            VECTOR_PUSH(arena, &words,
                        arena_printf(arena, "%s%s=%s", prefix_of(arena, decision, grant),
                                     grant->flavors[k]->key, grant->flavors[k]->value));
    }
    return words;
}

/* Placements are sorted by node, and one node may have several. */
static void add_nodes(struct arena *arena, struct words *words, const char *prefix,
                      pb_placement *const *placements, size_t count)
{
    for (size_t i = 0; i < count;) {
        const char *node = placements[i]->node;
        uint64_t pods = 0;

        for (; i < count && text_equal(placements[i]->node, node); i++)
            pods += placements[i]->count;
        VECTOR_PUSH(arena, words, arena_printf(arena, "%s%s=%" PRIu64, prefix, node, pods));
    }
}

static struct words nodes_of(struct arena *arena, const pb_decision *decision)
{
    struct words words = {0};

    for (size_t i = 0; i < decision->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = decision->pod_sets[i];
        const char *prefix = prefix_of(arena, decision, grant);

        add_nodes(arena, &words, prefix, grant->placements, grant->n_placements);
        add_nodes(arena, &words, arena_printf(arena, "reserved:%s", prefix), grant->reservations,
                  grant->n_reservations);
    }
    return words;
}

const char *difference_words(struct arena *arena, const pb_difference *difference, pb_aspect aspect,
                             enum side side)
{
    const pb_decision *decision = difference_decision(difference, side);

    if (aspect == PB_ENUM(ASPECT, VICTIMS) || aspect == PB_ENUM(ASPECT, EVICTION))
        return joined(arena, victims_of(arena, difference, side));
    if (decision == NULL)
        return "";
    switch (aspect) {
    case PB_ENUM(ASPECT, VERDICT):
        return verdict_name(decision->verdict);
    case PB_ENUM(ASPECT, REASON):
        return decision->reason;
    case PB_ENUM(ASPECT, COUNTS):
        return joined(arena, counts_of(arena, decision));
    case PB_ENUM(ASPECT, FLAVORS):
        return joined(arena, flavors_of(arena, decision));
    default:
        return joined(arena, nodes_of(arena, decision));
    }
}

/* Aspects */

enum {
    MOST_ASPECTS = 4
};

/* Profiles differ in whether they choose flavors and nodes at all, and an entry of another engine
 * may not tell why a workload waited. Silence there is no difference. */
static bool may_be_unsaid(pb_aspect aspect)
{
    return aspect != PB_ENUM(ASPECT, VERDICT) && aspect != PB_ENUM(ASPECT, VICTIMS) &&
           aspect != PB_ENUM(ASPECT, EVICTION);
}

static void compare_in(struct arena *arena, pb_difference *difference, pb_aspect aspect)
{
    const struct arena_mark mark = arena_mark(arena);
    const char *before = difference_words(arena, difference, aspect, SIDE_BEFORE);
    const char *after = difference_words(arena, difference, aspect, SIDE_AFTER);
    const bool is_unsaid = may_be_unsaid(aspect) && (*before == '\0' || *after == '\0');

    if (!is_unsaid && !text_equal(before, after))
        difference->aspects[difference->n_aspects++] = aspect;
    arena_rewind(arena, mark);
}

static void compare_decisions(struct arena *arena, pb_difference *difference)
{
    compare_in(arena, difference, PB_ENUM(ASPECT, VERDICT));
    if (difference->n_aspects > 0)
        return;
    if (difference->before->verdict == PB_ENUM(VERDICT, WAIT)) {
        compare_in(arena, difference, PB_ENUM(ASPECT, REASON));
        return;
    }
    compare_in(arena, difference, PB_ENUM(ASPECT, VICTIMS));
    compare_in(arena, difference, PB_ENUM(ASPECT, COUNTS));
    compare_in(arena, difference, PB_ENUM(ASPECT, FLAVORS));
    compare_in(arena, difference, PB_ENUM(ASPECT, NODES));
}

/* Pairing */

struct pair {
    pb_difference difference;
    pb_aspect aspects[MOST_ASPECTS];
    VECTOR(pb_target *) evictions[2]; /* by side */
};

/* What both sides say of each workload, in the order of first mention. */
struct pairs {
    struct arena *arena;
    struct workload_index index;
    VECTOR(struct pair *) list;
};

static struct pair *pair_for(struct pairs *pairs, char *workload, char *uid, char *queue)
{
    struct pair *pair = workload_index_get(&pairs->index, workload, uid);

    if (pair == NULL) {
        pair = ARENA_NEW(pairs->arena, struct pair);
        berth__v1__difference__init(&pair->difference);
        pair->difference.workload = workload;
        pair->difference.uid = uid;
        pair->difference.aspects = pair->aspects;
        workload_index_put(&pairs->index, workload, uid, pair);
        VECTOR_PUSH(pairs->arena, &pairs->list, pair);
    }
    if (pair->difference.queue[0] == '\0')
        pair->difference.queue = queue;
    return pair;
}

static void pair_decisions(struct pairs *pairs, const pb_decision_set *answer, enum side side)
{
    for (size_t i = 0; i < answer->n_decisions; i++) {
        pb_decision *decision = answer->decisions[i];
        struct pair *pair = pair_for(pairs, decision->workload, decision->uid, decision->queue);

        *(side == SIDE_BEFORE ? &pair->difference.before : &pair->difference.after) = decision;
    }
}

static void pair_evictions(struct pairs *pairs, const pb_decision_set *answer, enum side side)
{
    for (size_t i = 0; i < answer->n_evictions; i++) {
        pb_target *target = answer->evictions[i];
        struct pair *pair = pair_for(pairs, target->workload, target->uid, target->queue);

        VECTOR_PUSH(pairs->arena, &pair->evictions[side], target);
    }
}

static void compare_evictions(struct arena *arena, struct pair *pair)
{
    pb_difference *difference = &pair->difference;

    difference->evictions_before = pair->evictions[SIDE_BEFORE].items;
    difference->n_evictions_before = pair->evictions[SIDE_BEFORE].count;
    difference->evictions_after = pair->evictions[SIDE_AFTER].items;
    difference->n_evictions_after = pair->evictions[SIDE_AFTER].count;
    compare_in(arena, difference, PB_ENUM(ASPECT, EVICTION));
}

struct differences differences_between(struct arena *arena, const pb_decision_set *before,
                                       const pb_decision_set *after)
{
    struct pairs decided = {arena, workload_index_in(arena)};
    struct pairs evicted = {arena, workload_index_in(arena)};
    struct differences found = {0};

    pair_decisions(&decided, before, SIDE_BEFORE);
    pair_decisions(&decided, after, SIDE_AFTER);
    VECTOR_EACH (pair, &decided.list) {
        compare_decisions(arena, &(*pair)->difference);
        if ((*pair)->difference.n_aspects > 0)
            VECTOR_PUSH(arena, &found, &(*pair)->difference);
    }

    pair_evictions(&evicted, before, SIDE_BEFORE);
    pair_evictions(&evicted, after, SIDE_AFTER);
    VECTOR_EACH (pair, &evicted.list) {
        compare_evictions(arena, *pair);
        if ((*pair)->difference.n_aspects > 0)
            VECTOR_PUSH(arena, &found, &(*pair)->difference);
    }
    return found;
}
