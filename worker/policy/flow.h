/* Values back as one line of YAML, which reads to the same value with the same types. */
#ifndef BERTH_POLICY_FLOW_H
#define BERTH_POLICY_FLOW_H

#include "document/value.h"

const char *flow_of_value(struct arena *arena, const struct value *value);
const char *flow_of_string(struct arena *arena, const char *string);

#endif
