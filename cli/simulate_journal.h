/* The input of `berth simulate --from-journal`. */
#ifndef BERTH_CLI_SIMULATE_JOURNAL_H
#define BERTH_CLI_SIMULATE_JOURNAL_H

#include "history_flags.h"
#include "inputs.h"
#include "overlay_flag.h"
#include "replay/simulate/trace.h"

#define JOURNAL_FLAGS &flag_from_journal, &flag_with, ENTRY_FILTER_FLAGS, HISTORY_SOURCE_FLAGS

extern const struct flag flag_from_journal;

/* Fails if a flag that means nothing without --from-journal is on the command line. */
int journal_flags_refuse(const struct invocation *call, struct berth_error *err);

/* Gives the trace the recorded cluster, and the timetable its jobs' times; and says on stderr what
 * was assumed. It leaves the recorded policy in inputs, and a reader to release. */
int journal_read_into(const struct invocation *call, struct trace *trace,
                      struct timetable *timetable, struct inputs *inputs, struct berth_error *err);

#endif
