/* What has come of values that were read before. Most pods and workloads of a cluster are like many
 * others, and are then read only once.
 *
 * A reader spells out all that its result depends on as a key, and keeps the result only if the
 * object has raised no problem and no warning. So to recall it changes nothing but the time taken.
 * Keys name layouts by their addresses, so all is forgotten at the end of a file. */
#ifndef BERTH_MANIFEST_RECALL_H
#define BERTH_MANIFEST_RECALL_H

#include "base/names.h"
#include "document/value.h"

enum {
    RECALL_KEY_SIZE = 1024, /* larger values seldom repeat */
    RECALL_SPELLINGS = 1024,
};

/* Zeroed but for the arena's parent, it is ready. */
struct recall {
    struct arena arena;
    struct names keys;
    VECTOR(uintptr_t) results;

    /* For spelling.c: maps of this layout raise no warning against these words. */
    struct sound_spelling {
        const struct layout *layout;
        const char *words;
        bool complete;
    } spellings[RECALL_SPELLINGS];
};

void recall_forget(struct recall *recall);

enum recall_topic {
    RECALL_POD_TEMPLATE,
    RECALL_POD_AS_JOB,
};

struct recall_key {
    size_t length; /* past RECALL_KEY_SIZE if the key is of no use */
    char bytes[RECALL_KEY_SIZE];
};

void recall_key_begin(struct recall_key *key, enum recall_topic topic);
void recall_key_add(struct recall_key *key, uintptr_t number);

/* All of a value, which may be NULL, but for its lines, and for the texts of the scalars among
 * the blanks: of those, only whether they are empty counts. */
struct recall_blanks {
    const struct value *values[5];
};
void recall_key_add_value(struct recall_key *key, const struct value *value,
                          const struct recall_blanks *blanks);

bool recall_find(const struct recall *recall, const struct recall_key *key, uintptr_t *result);
void recall_keep(struct recall *recall, const struct recall_key *key, uintptr_t result);

#endif
