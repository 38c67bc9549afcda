/* An export has each input as a change from the one that had its place in the last entry of the
 * same pool. So writer and reader alike keep one snapshot and one policy for each pool, and no
 * more, however long the history. Declarations count as a pool with no name. */
#ifndef BERTH_REPLAY_EXPORT_INPUTS_H
#define BERTH_REPLAY_EXPORT_INPUTS_H

#include "base/names.h"
#include "ledger/blob.h"
#include "wire/entry.h"

struct last_input {
    struct digest digest; /* empty if there is none, or the ledger had lost it */
    ProtobufCBinaryData content;
    struct arena arena;
};

/* A zeroed one is empty. It must not move. */
struct last_inputs {
    struct arena arena;
    struct names pools;
    VECTOR(struct last_input *) by_pool; /* ENTRY_INPUT_LIMIT each */
};

/* In the order of entry_inputs_of(). Those of a pool that the entry forgets are dropped. */
struct last_input *last_inputs_for(struct last_inputs *all, const pb_entry *entry);

/* content is in `arena`, which this takes over and leaves empty. */
void last_input_replace(struct last_input *last, const char *digest, ProtobufCBinaryData content,
                        struct arena *arena);

/* For a reader: takes in the inputs that come with an entry. */
int last_inputs_follow(struct last_inputs *all, const pb_export_record *record,
                       struct berth_error *err);

/* One of the entry that was followed last. Fails as ledger_get_input() does. */
int last_inputs_get(struct last_inputs *all, const pb_entry *entry, const char *digest,
                    ProtobufCBinaryData *content, struct berth_error *err);

void last_inputs_free(struct last_inputs *all);

#endif
