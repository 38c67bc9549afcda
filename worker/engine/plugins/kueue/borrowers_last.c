#include "engine/admission/plan.h"

static int nearest_quota_first(void *state, const void *left, const void *right)
{
    const struct plan *a = left;
    const struct plan *b = right;

    (void)state;
    return COMPARE(a->assignment.level, b->assignment.level);
}

const struct plugin plugin_borrowers_last = {
    .name = "borrowers-last",
    .summary = "heads within their own quota go before borrowers",
    .answers[ASK_PLAN_ORDER].order = nearest_quota_first,
};
