/* What is wrong with the input. Code that finds a problem reports it here and carries on with a
 * harmless value, so it has no status to pass up, and one pass can find every problem. */
#ifndef BERTH_MANIFEST_PROBLEMS_H
#define BERTH_MANIFEST_PROBLEMS_H

#include "manifest/findings.h"
#include "manifest/warnings.h"

struct place {
    const char *file;
    uint32_t line;
};

/* The parts that are NULL are left out of the message. */
struct problem {
    struct place place;
    const char *kind;
    const char *namespace;
    const char *name;
    const char *field;
    const char *what;
    enum warning warning; /* WARN_NONE: the input is refused for it */
};

struct problem_list {
    VECTOR_OF(struct problem);
};

/* A zeroed one has none. */
struct problems {
    struct berth_error first;
    struct warnings warnings;
    struct findings *findings; /* if set, all problems go here, and none stops the reading */
};

/* Whether another refusal would be kept; if not, it need not be worded. */
static inline bool problems_wanted(const struct problems *problems)
{
    return problems->first.status == BERTH_OK;
}

void problems_report(struct problems *problems, struct arena *scratch,
                     const struct problem *problem);

/* An error that only a check reports: without one, the decisions show what comes of it. */
void problems_note(struct problems *problems, struct arena *scratch, const char *code,
                   const struct problem *problem);

/* The same as a warning: berth honours what is written, and it may not be what was meant. */
void problems_advise(struct problems *problems, struct arena *scratch, const char *code,
                     const struct problem *problem);

/* With strings of its own, but for the file's name. */
struct problem problem_copy(struct arena *arena, const struct problem *problem);

/* The first refusal as an error, or BERTH_OK. */
int problems_status(const struct problems *problems, struct berth_error *err);

#endif
