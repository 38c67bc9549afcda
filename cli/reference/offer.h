/* What a shell offers for a command's name, a flag's value or an operand. */
#ifndef BERTH_CLI_REFERENCE_OFFER_H
#define BERTH_CLI_REFERENCE_OFFER_H

#include "base/vector.h"
#include "command.h"

enum offer_kind {
    OFFER_NOTHING,
    OFFER_FILES,
    OFFER_FOLDERS,
    OFFER_WORDS,
    OFFER_LIST, /* several words, between commas */
};

struct offer {
    enum offer_kind kind;
    const char *words; /* between spaces; empty for the kinds that have none */
};

struct offer offer_for_value(struct arena *arena, const struct flag *flag);
struct offer offer_for_operands(struct arena *arena, const struct command *command);

/* "apply" may follow "quota", and "quota" may follow "". */
struct name_word {
    const char *after;
    const char *word;
    const char *summary;
};

struct name_words {
    VECTOR_OF(struct name_word);
};

/* Every word of the commands' names, once. */
struct name_words offer_name_words(struct arena *arena);

#endif
