/* The list that a check makes: each problem once, with its place. */
#ifndef BERTH_MANIFEST_FINDINGS_H
#define BERTH_MANIFEST_FINDINGS_H

#include "base/names.h"
#include "wire/message.h"

/* The code of all that other commands refuse. */
#define FINDING_BAD_INPUT "BadInput"

enum {
    FINDINGS_LIMIT = 10000 /* of each severity; any more are only counted */
};

/* As in check.proto. Any string but the code and the message may be NULL. */
struct finding {
    bool is_warning;
    const char *code;
    const char *file;
    uint32_t line;
    const char *object;
    const char *field;
    const char *message;
};

/* Ready for use as `(struct findings){.arena = arena}`. */
struct findings {
    struct arena *arena;
    VECTOR(pb_check_finding *) list;
    struct names seen;
    uint32_t errors;
    uint32_t warnings;
};

/* Copies it, unless it is there already. */
void findings_add(struct findings *findings, const struct finding *finding);

/* Adds an error whose message starts with "FILE: " or "FILE:LINE: ". */
void findings_add_error(struct findings *findings, const char *file, const struct berth_error *err);

/* It lives in the findings' arena. */
pb_check_report *findings_report(struct findings *findings);

#endif
