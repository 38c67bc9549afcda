/* Keeps the best of one kind's judgements at hand while they change.
 *
 * Nodes meet in groups of four neighbours, the winners of those meet in groups of four, and so
 * on. Every entry of a round is a copy of the best of its group in the round below. The best is the
 * one that offers most room, then has the top score, and then comes first. */
#ifndef BERTH_ENGINE_PLACEMENT_TOURNAMENT_H
#define BERTH_ENGINE_PLACEMENT_TOURNAMENT_H

#include "engine/placement/ask.h"

/* Of one node, for one kind of pod. After an incurable failure it has no score and no room. */
struct judgement {
    double score;
    uint32_t node;
    struct verdict verdict;
    uint8_t room;  /* an enum room */
    uint8_t offer; /* the same, or ROOM_NONE if a filter fails */
};

enum {
    TOURNAMENT_MOST_ROUNDS = 17 /* enough for 2^32 nodes */
};

struct round {
    struct judgement *entries;
    size_t count;
};

struct tournament {
    struct round rounds[TOURNAMENT_MOST_ROUNDS]; /* the first is by node; the last has one entry */
    size_t round_count;
};

void tournament_open(struct tournament *tournament, struct arena *arena, size_t node_count);

/* After the first round's entries have been written. */
void tournament_play(struct tournament *tournament);

/* Replaces one node's judgement, and plays again only the matches that this can change. */
void tournament_enter(struct tournament *tournament, struct judgement judgement);

/* For a node that is about to be entered. A large cluster's judgements outgrow the CPU's caches. */
void tournament_prefetch(const struct tournament *tournament, uint32_t node);

/* With no nodes, it offers no room. */
static inline const struct judgement *tournament_winner(const struct tournament *tournament)
{
    return tournament->rounds[tournament->round_count - 1].entries;
}

#endif
