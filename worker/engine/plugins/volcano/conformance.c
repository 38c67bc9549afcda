#include "engine/placement/ask.h"

static void yield_the_ordinary(void *state, struct sieve *sieve)
{
    (void)state;
    for (size_t i = 0; i < sieve->candidates.count; i++)
        sieve->yields[i] = !sieve->candidates.items[i]->spec->critical;
}

const struct plugin plugin_conformance = {
    .name = "conformance",
    .summary = "the system's own pods are never victims",
    .answers[ASK_PREEMPTABLE].sieve = yield_the_ordinary,
    .answers[ASK_RECLAIMABLE].sieve = yield_the_ordinary,
};
