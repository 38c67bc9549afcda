/* Kubernetes' tests on labels and taints. */
#ifndef BERTH_MODEL_LABELS_H
#define BERTH_MODEL_LABELS_H

#include <stdbool.h>

#include "wire/message.h"

/* NULL if there is no such label. */
const char *labels_get(pb_label *const *labels, size_t count, const char *key);

/* value is that of the label with the requirement's key, or NULL if there is none. */
bool requirement_holds(const pb_requirement *requirement, const char *value);

bool selector_matches(const pb_selector *selector, pb_label *const *labels, size_t count);

/* Whether it keeps out the pods that do not tolerate it. */
static inline bool taint_is_binding(const pb_taint *taint)
{
    return taint->effect == PB_ENUM(TAINT_EFFECT, NO_SCHEDULE) ||
           taint->effect == PB_ENUM(TAINT_EFFECT, NO_EXECUTE);
}

bool taint_is_tolerated(const pb_taint *taint, pb_toleration *const *tolerations, size_t count);

/* Whether they include all of the flavor's node labels. */
bool flavor_suits_labels(const pb_flavor *flavor, pb_label *const *labels, size_t count);

#endif
