/* `berth replay` with a change: decides history again, and prints what differs. */
#ifndef BERTH_CLI_WHAT_IF_H
#define BERTH_CLI_WHAT_IF_H

#include "comparison_output.h"
#include "overlay_flag.h"
#include "wire/selection.h"

#define WHAT_IF_FLAGS &flag_other_profile, &flag_other_config, &flag_with

extern const struct flag flag_other_profile;
extern const struct flag flag_other_config;

bool what_if_is_asked(const struct invocation *call);

/* path is as for with_history(). Fails if anything differs, or could not be compared. */
int what_if_print(const struct invocation *call, const char *path,
                  const struct selection *selection, struct comparison_output output,
                  struct berth_error *err);

#endif
