/* The input of `berth simulate --from-journal`. */
#ifndef BERTH_CLI_SIMULATE_JOURNAL_H
#define BERTH_CLI_SIMULATE_JOURNAL_H

#include "history_flags.h"
#include "inputs.h"
#include "overlay_flag.h"
#include "replay/simulate/trace.h"

#define JOURNAL_FLAGS                                                                        \
    &flag_from_journal, &flag_with, &flag_played_pool, &flag_since, &flag_first, &flag_last, \
        HISTORY_SOURCE_FLAGS

extern const struct flag flag_from_journal;
extern const struct flag flag_played_pool;

/* Fails if a flag that means nothing without --from-journal is on the command line. */
int journal_flags_refuse(const struct invocation *call, struct berth_error *err);

/* Gives the trace the recorded cluster, and the timetable its jobs' times; and says on stderr what
 * was assumed. It leaves the recorded policy in inputs, and a reader to release. until_ms is of
 * the last commit to read, or 0. */
int journal_read_into(const struct invocation *call, int64_t until_ms, struct trace *trace,
                      struct timetable *timetable, struct inputs *inputs, struct berth_error *err);

#endif
