/* Evicts the running pods that plugins name, on behalf of nobody. */
#include "engine/placement/ask.h"
#include "engine/placement/orders.h"

static void run(struct session *session, const struct arguments *arguments)
{
    const size_t trial = undo_mark(&session->undo);
    struct pod_list running = {0};

    (void)arguments;
    VECTOR_EACH (pod, &session->cluster->pods) {
        if (pod_can_be_victim(*pod) && pod_is_running(*pod) && (*pod)->node != NULL)
            VECTOR_PUSH(session->scratch, &running, *pod);
    }
    sort_victims(session, NULL, &running);

    const char **named_by = ask_shuffled(session, running);
    for (size_t i = 0; i < running.count; i++) {
        if (named_by[i] != NULL)
            cycle_evict(session, running.items[i],
                        (struct eviction){NULL, EVICT_SHUFFLE, named_by[i]});
    }
    cycle_keep(session, trial);
}

const struct action action_shuffle = {
    .name = "shuffle",
    .summary = "evicts the pods that plugins want moved",
    .run = run,
};
