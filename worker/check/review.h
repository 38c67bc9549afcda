/* What a scheduler passes over in its configuration without a word. docs/policy.md lists it. */
#ifndef BERTH_CHECK_REVIEW_H
#define BERTH_CHECK_REVIEW_H

#include "manifest/findings.h"
#include "policy/policy.h"

void review_policy(struct arena *arena, const struct policy *policy, struct findings *findings);

/* The rest is for the files of the review. */

struct review {
    struct arena *arena;
    const struct policy *policy;
    struct findings *findings;
};

/* Adds the finding with this message. Unless it names a file, it is in the configuration. */
void review_report(const struct review *review, struct finding finding, const char *format, ...)
    PRINTF_LIKE(3);

/* Looks for the name that was meant. Ready for use as `(struct guess){.written = name}`. */
struct guess {
    const char *written;
    const char *meant; /* NULL while none is near */
    uint32_t distance;
};

void guess_offer(struct guess *guess, const char *candidate);

/* The keys of the system's own file. */
void review_volcano_keys(const struct review *review);
void review_kai_keys(const struct review *review);
void review_godel_keys(const struct review *review);

/* Plugins whose answers an earlier tier hides. */
void review_tiers(const struct review *review);

#endif
