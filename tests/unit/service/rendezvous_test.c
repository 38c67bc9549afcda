/* How workers share out pools. */
#include "replica/rendezvous.h"
#include "support.h"

SUITE(rendezvous);

enum {
    WORKERS = 4,
    POOLS = 1000
};

Test(rendezvous, a_worker_that_joins_takes_its_share_and_nothing_else_moves)
{
    pb_member *workers[WORKERS];
    pb_member *reversed[WORKERS];
    size_t moved = 0;

    for (size_t i = 0; i < WORKERS; i++) {
        workers[i] = reversed[WORKERS - 1 - i] = PB_NEW(&test_arena, member);
        workers[i]->id = arena_printf(&test_arena, "worker-%zu", i);
    }
    for (int i = 0; i < POOLS; i++) {
        const char *pool = arena_printf(&test_arena, "pool-%d", i);
        const pb_member *before = rendezvous_pick(pool, workers, WORKERS - 1);
        const pb_member *after = rendezvous_pick(pool, workers, WORKERS);

        cr_assert(after == before || after == workers[WORKERS - 1]);
        cr_assert_eq(rendezvous_pick(pool, reversed, WORKERS), after);
        moved += after != before;
    }
    cr_expect(moved > 200 && moved < 300, "%zu pools of %d moved", moved, POOLS);
    cr_expect_null(rendezvous_pick("pool", workers, 0));
}
