/* What a what-if finds, on stdout. */
#ifndef BERTH_CLI_COMPARISON_OUTPUT_H
#define BERTH_CLI_COMPARISON_OUTPUT_H

#include "output.h"
#include "replay/what_if/differences.h"

struct comparison_output {
    bool is_csv;
    enum output_format format; /* unless it is CSV */
};

void output_comparison_heading(const struct comparison_output *output);

/* For a what_if_listener, whose context is a comparison_output. */
int output_differences(void *context, struct differences differences, struct berth_error *err);
int output_skipped_entry(void *context, pb_skipped_entry *skipped, struct berth_error *err);

int output_comparison_totals(const struct comparison_output *output, pb_comparison_totals *totals,
                             struct berth_error *err);

#endif
