#include "engine/placement/tournament.h"

enum {
    GROUP_SIZE = 4,
    GROUP_BYTES = GROUP_SIZE * sizeof(struct judgement), /* a line of the CPU's cache */
};

static void add_round(struct tournament *tournament, struct arena *arena, size_t count)
{
    struct judgement *entries = ARENA_ARRAY(arena, struct judgement, count + GROUP_SIZE);
    const size_t to_next_line = -(uintptr_t)entries % GROUP_BYTES / sizeof *entries;

    tournament->rounds[tournament->round_count++] = (struct round){entries + to_next_line, count};
}

void tournament_open(struct tournament *tournament, struct arena *arena, size_t node_count)
{
    size_t count = node_count > 0 ? node_count : 1;

    *tournament = (struct tournament){0};
    add_round(tournament, arena, count);
    while (count > 1) {
        count = (count + GROUP_SIZE - 1) / GROUP_SIZE;
        add_round(tournament, arena, count);
    }
}

/* Without branches, which the CPU could not predict. */
static inline bool is_better(const struct judgement *a, const struct judgement *b)
{
    return (a->offer > b->offer) | ((a->offer == b->offer) & (a->score > b->score));
}

static inline bool beats(const struct judgement *a, const struct judgement *b)
{
    return a->node < b->node ? !is_better(b, a) : is_better(a, b);
}

static const struct judgement *best_of_group(const struct round *round, size_t group)
{
    const size_t first = group * GROUP_SIZE;
    const size_t end = first + GROUP_SIZE < round->count ? first + GROUP_SIZE : round->count;
    const struct judgement *best = &round->entries[first];

    for (size_t i = first + 1; i < end; i++)
        best = is_better(&round->entries[i], best) ? &round->entries[i] : best;
    return best;
}

void tournament_play(struct tournament *tournament)
{
    for (size_t i = 1; i < tournament->round_count; i++) {
        const struct round *round = &tournament->rounds[i];

        for (size_t group = 0; group < round->count; group++)
            round->entries[group] = *best_of_group(round - 1, group);
    }
}

void tournament_prefetch(const struct tournament *tournament, uint32_t node)
{
    const size_t rounds_too_large = 4;
    size_t at = node;

    for (size_t i = 0; i < rounds_too_large && i < tournament->round_count; i++) {
        __builtin_prefetch(&tournament->rounds[i].entries[at]);
        at /= GROUP_SIZE;
    }
}

void tournament_enter(struct tournament *tournament, struct judgement judgement)
{
    size_t group = judgement.node;

    tournament->rounds[0].entries[judgement.node] = judgement;
    for (size_t i = 1; i < tournament->round_count; i++) {
        group /= GROUP_SIZE;

        struct judgement *holder = &tournament->rounds[i].entries[group];
        if (beats(&judgement, holder))
            *holder = judgement;
        else if (holder->node == judgement.node)
            *holder = *best_of_group(&tournament->rounds[i - 1], group);
        else
            return;
    }
}
