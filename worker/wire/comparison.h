/* Short names for the generated types of a what-if's result. */
#ifndef BERTH_WIRE_COMPARISON_H
#define BERTH_WIRE_COMPARISON_H

#include "berth/v1/comparison.pb-c.h"
#include "wire/message.h"

typedef Berth__V1__Aspect pb_aspect;
typedef Berth__V1__Comparison pb_comparison;
typedef Berth__V1__ComparisonTotals pb_comparison_totals;
typedef Berth__V1__Difference pb_difference;
typedef Berth__V1__QueueDifferences pb_queue_differences;
typedef Berth__V1__SkippedEntry pb_skipped_entry;

/* The cases of Comparison.record: COMPARISON_RECORD(TOTALS). */
#define COMPARISON_RECORD(name) BERTH__V1__COMPARISON__RECORD_##name

#endif
