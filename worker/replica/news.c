#include "replica/news.h"

#include <xxhash.h>

#include "base/names.h"
#include "wire/workload_index.h"

#define HASH_SIZE sizeof(XXH128_canonical_t)

static bool is_wait(const pb_decision *decision)
{
    return decision->verdict == PB_ENUM(VERDICT, WAIT);
}

static XXH128_hash_t hash_of(struct arena *scratch, const pb_decision *decision)
{
    const struct arena_mark mark = arena_mark(scratch);
    const ProtobufCBinaryData bytes = pb_pack(scratch, &decision->base);
    const XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.len);

    arena_rewind(scratch, mark);
    return hash;
}

struct waits waits_of(struct arena *arena, const pb_decision_set *answer)
{
    XXH128_canonical_t *hashes = ARENA_ARRAY(arena, XXH128_canonical_t, answer->n_decisions);
    size_t count = 0;

    for (size_t i = 0; i < answer->n_decisions; i++) {
        if (is_wait(answer->decisions[i]))
            XXH128_canonicalFromHash(&hashes[count++], hash_of(arena, answer->decisions[i]));
    }
    return (struct waits){{count * HASH_SIZE, (uint8_t *)hashes}};
}

size_t waits_count(struct waits waits)
{
    return waits.hashes.len / HASH_SIZE;
}

/* A copy of the set with no decisions yet, and room for capacity. */
static pb_decision_set *emptied(struct arena *arena, const pb_decision_set *set, size_t capacity)
{
    pb_decision_set *copy = arena_copy(arena, set, sizeof *set);

    copy->decisions = ARENA_ARRAY(arena, pb_decision *, capacity);
    copy->n_decisions = 0;
    return copy;
}

pb_decision_set *news_in(struct arena *arena, const pb_decision_set *answer, struct waits own,
                         struct waits before)
{
    pb_decision_set *news = emptied(arena, answer, answer->n_decisions);
    const struct arena_mark mark = arena_mark(arena);
    struct names known = {.arena = arena};

    for (size_t at = 0; at + HASH_SIZE <= before.hashes.len; at += HASH_SIZE)
        names_intern_bytes(&known, before.hashes.data + at, HASH_SIZE, NULL);

    const uint8_t *next_hash = own.hashes.data;
    for (size_t i = 0; i < answer->n_decisions; i++) {
        pb_decision *decision = answer->decisions[i];

        if (!is_wait(decision) || names_find_bytes(&known, next_hash, HASH_SIZE) == NO_NAME)
            news->decisions[news->n_decisions++] = decision;
        if (is_wait(decision))
            next_hash += HASH_SIZE;
    }
    arena_rewind(arena, mark);
    return news;
}

pb_decision_set *news_with_waits(struct arena *arena, const pb_decision_set *news,
                                 const pb_decision_set *later)
{
    pb_decision_set *whole = emptied(arena, news, news->n_decisions + later->n_decisions);
    struct workload_index granted = workload_index_in(arena);

    for (size_t i = 0; i < news->n_decisions; i++) {
        pb_decision *decision = news->decisions[i];

        if (!is_wait(decision)) {
            whole->decisions[whole->n_decisions++] = decision;
            workload_index_put(&granted, decision->workload, decision->uid, decision);
        }
    }
    for (size_t i = 0; i < later->n_decisions; i++) {
        pb_decision *decision = later->decisions[i];

        if (is_wait(decision) &&
            workload_index_get(&granted, decision->workload, decision->uid) == NULL)
            whole->decisions[whole->n_decisions++] = decision;
    }
    return whole;
}
