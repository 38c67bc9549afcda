/* A limit that stops a workload, in words. */
#ifndef BERTH_ENGINE_SHORTFALL_H
#define BERTH_ENGINE_SHORTFALL_H

#include "base/amount.h"
#include "base/text.h"
#include "wire/message.h"

/* What goes before limit_at: "quota of cohort ". */
const char *shortfall_limit_words(const pb_shortfall *shortfall);

/* "needs 12 cpu in spot, 3 free (quota of cohort research)" */
void shortfall_describe(struct text *out, const pb_shortfall *shortfall);

/* "pool east", or "pools a, b, c and 2 more". */
void shortfall_name_pools(struct text *out, char *const *pools, size_t count);

#endif
