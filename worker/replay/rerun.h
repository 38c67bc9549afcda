/* One entry that is decided again, on a thread of its own if it is large: so a reader can go on to
 * the next entries meanwhile, and keep every core busy. */
#ifndef BERTH_REPLAY_RERUN_H
#define BERTH_REPLAY_RERUN_H

#include <pthread.h>

#include "replay/history.h"

/* A zeroed one is free. */
struct rerun {
    struct arena arena;
    pb_entry *entry; /* a copy */

    /* Once it has ended. BERTH_DATA_LOSS: an input is missing or altered. BERTH_ABORTED: the engine
     * refuses them. */
    int status;
    struct berth_error cause;
    pb_decision_set *answer; /* if the entry has decisions, and its inputs were wanted */

    /* Private. */
    ProtobufCBinaryData inputs[ENTRY_INPUT_LIMIT];
    bool has_thread;
    pthread_t thread;
};

/* For a visitor of the history. Without uses_inputs it only copies the entry. It fails, and stays
 * free, only if the history does. It must not move until it has ended. */
int rerun_begin(struct rerun *rerun, struct history *history, const pb_entry *entry,
                bool uses_inputs, struct berth_error *err);

void rerun_await_end(struct rerun *rerun);

/* Waits for its end too. */
void rerun_free(struct rerun *rerun);

#endif
