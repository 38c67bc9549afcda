/* The journal and its inputs, read from a broker, straight from Redis, or from an export. Reading
 * writes nothing, and takes memory for one page of entries however many there are. */
#ifndef BERTH_REPLAY_HISTORY_H
#define BERTH_REPLAY_HISTORY_H

#include "bus/rpc_client.h"
#include "engine/engine.h"
#include "ledger/ledger.h"
#include "replay/export_file.h"
#include "replay/export_inputs.h"
#include "wire/selection.h"

/* For a person who is waiting. Either function may be NULL. */
struct history_listener {
    void (*advanced)(void *context, uint64_t done, uint64_t total);
    /* These entries were trimmed before the walk could get to them. */
    void (*missed)(void *context, uint64_t first, uint64_t last);
    void *context;
};

struct history {
    /* Exactly one of the three is set. The file has passed export_file_check(). */
    struct rpc_client *broker;
    struct ledger *ledger;
    struct export_file *file;
    struct history_listener listener;

    /* Set by a walk, before it visits anything. */
    uint64_t trimmed_through;
    uint64_t end;
    struct token incarnation;

    struct last_inputs file_inputs; /* private */
};

/* entry lasts only as long as the call. A failure ends the walk. */
typedef int entry_visitor(void *context, const pb_entry *entry, struct berth_error *err);

/* Visits, in order and with their views, the entries that the journal has when the walk begins, and
 * that selection_has_entry(). They are whole: the visitor picks among their decisions. */
int history_walk(struct history *history, const struct selection *selection, entry_visitor *visit,
                 void *context, struct berth_error *err);

/* For a reader that must follow each line of entries from its beginning. */
struct history_follower {
    const char *pool; /* empty for all */
    uint64_t last;    /* 0 for the end */

    /* Before the first entry; and again whenever trimming has overtaken the walk, which then goes
     * on with the new checkpoint. */
    int (*begin)(void *context, struct berth_error *err);
    entry_visitor *visit;
    void *context;
};

/* Visits the entries of the checkpoint, which are those up to history->trimmed_through, and then
 * the journal's. */
int history_follow(struct history *history, const struct history_follower *follower,
                   struct berth_error *err);

/* Not for a file. As ReadDecisions. */
int history_read_page(const struct history *history, struct arena *arena,
                      const pb_read_decisions_request *request, pb_read_decisions_response **page,
                      struct berth_error *err);

/* Likewise, only the entry after the cursor; or with no cursor, the oldest. */
int history_peek(const struct history *history, struct arena *arena, pb_cursor *cursor,
                 pb_read_decisions_response **page, struct berth_error *err);

/* Fails with BERTH_UNAVAILABLE: what was read so far may not be of the same journal as the rest. */
int history_fail_on_change(struct berth_error *err);

/* For a visitor: one of the inputs of its entry, in the arena. Fails with
 * BERTH_DATA_LOSS if it is missing or altered. It fails with BERTH_OUT_OF_RANGE if the entry has
 * just been trimmed: return that to the walk, which knows what to do. */
int history_get_input(struct history *history, struct arena *arena, const pb_entry *entry,
                      const char *digest, ProtobufCBinaryData *content, struct berth_error *err);

/* Likewise, all that the engine was given for an entry that has decisions. */
int history_load_inputs(struct history *history, struct arena *arena, const pb_entry *entry,
                        struct engine_input *out, struct berth_error *err);

#endif
