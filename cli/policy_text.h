#ifndef BERTH_CLI_POLICY_TEXT_H
#define BERTH_CLI_POLICY_TEXT_H

#include "policy/policy.h"

/* The policy with every default filled in, as a YAML file that loads to the same policy. Passwords
 * are hidden; no decision depends on one. */
const char *policy_to_text(struct arena *arena, const struct policy *policy);

#endif
