#include "replica/rendezvous.h"

#include <string.h>
#include <xxhash.h>

/* Workers of different versions run side by side, so this score must never change. */
static uint64_t score(const char *pool, const char *worker)
{
    return XXH64(pool, strlen(pool), XXH64(worker, strlen(worker), 0));
}

const pb_member *rendezvous_pick(const char *pool, pb_member *const *workers, size_t count)
{
    const pb_member *best = NULL;

    for (size_t i = 0; i < count; i++) {
        if (best == NULL || score(pool, workers[i]->id) > score(pool, best->id))
            best = workers[i];
    }
    return best;
}
