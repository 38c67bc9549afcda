#include "engine/plugins/volcano/totals.h"

struct running_totals running_totals_create(struct session *session, size_t owners, size_t width)
{
    return (struct running_totals){
        .round = 1,
        .rounds = ARENA_ARRAY(session->arena, uint64_t, owners),
        .values = ARENA_ARRAY(session->arena, double, owners *width),
        .width = width,
    };
}

double *running_total(struct running_totals *totals, size_t owner, const double *start)
{
    double *total = &totals->values[owner * totals->width];

    if (totals->rounds[owner] != totals->round)
        memcpy(total, start, totals->width * sizeof *total);
    totals->rounds[owner] = totals->round;
    return total;
}
