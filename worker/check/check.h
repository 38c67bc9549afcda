/* `berth check`: every problem of an input in one run. docs/check.md lists what it finds. */
#ifndef BERTH_CHECK_CHECK_H
#define BERTH_CHECK_CHECK_H

#include "manifest/reader.h"

struct check_input {
    struct reader *reader;   /* made with `findings`, and given all its files */
    const pb_policy *policy; /* a good one, or NULL */
    const char *config_file; /* where policy->config came from, or NULL */
    int64_t now_ms;
};

/* Finishes the reader, and adds to its findings those that need the policy or a decision.
 * What is wrong with the input is a finding, and no failure. */
int check_finish(struct arena *arena, const struct check_input *input, struct findings *findings,
                 struct berth_error *err);

#endif
