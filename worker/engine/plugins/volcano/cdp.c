#include "engine/placement/ask.h"

static void yield_the_cooled_down(void *state, struct sieve *sieve)
{
    const struct session *session = state;

    for (size_t i = 0; i < sieve->candidates.count; i++) {
        const struct pod *pod = sieve->candidates.items[i];
        const pb_pod *spec = pod->spec;

        sieve->yields[i] =
            !pod_is_running(pod) || spec->cooldown_ms == 0 || spec->scheduled_ms == 0 ||
            amount_add(spec->scheduled_ms, spec->cooldown_ms) <= session->model->now_ms;
    }
}

const struct plugin plugin_cdp = {
    .name = "cdp",
    .summary = "pods are no victims until their cooldown has passed",
    .answers[ASK_PREEMPTABLE].sieve = yield_the_cooled_down,
    .answers[ASK_RECLAIMABLE].sieve = yield_the_cooled_down,
};
