/* The flags of the commands that read history: where from, and which part. */
#ifndef BERTH_CLI_HISTORY_FLAGS_H
#define BERTH_CLI_HISTORY_FLAGS_H

#include "replay/history.h"
#include "service_flags.h"

#define HISTORY_SOURCE_FLAGS CLIENT_FLAGS, &flag_direct
#define ENTRY_FILTER_FLAGS &flag_pool_filter, &flag_since, &flag_until, &flag_first, &flag_last
#define DECISION_FILTER_FLAGS &flag_queue_filter, &flag_workload_filter, &flag_verdict_filter

extern const struct flag flag_direct;
extern const struct flag flag_since;
extern const struct flag flag_until;
extern const struct flag flag_first;
extern const struct flag flag_last;
extern const struct flag flag_queue_filter;
extern const struct flag flag_workload_filter;
extern const struct flag flag_verdict_filter;

typedef int history_user(const struct invocation *call, struct history *history, void *context,
                         struct berth_error *err);

/* Runs body on the export at path, which is checked first, and may be - for standard input. With no
 * path, on the source that HISTORY_SOURCE_FLAGS name. Progress goes to stderr. */
int with_history(const struct invocation *call, const char *path, history_user *body, void *context,
                 struct berth_error *err);

/* After a walk: says so if some of what was selected may have been trimmed. */
void tell_of_reach(const struct history *history, const struct selection *selection);

/* RFC 3339, or a duration for so long ago. Leaves *out alone if the flag is unset. */
int flag_moment_ms(const struct invocation *call, const struct flag *flag, int64_t *out,
                   struct berth_error *err);

/* Each reads its group of flags into the selection. */
int flags_select_entries(const struct invocation *call, struct selection *selection,
                         struct berth_error *err);
int flags_select_decisions(const struct invocation *call, struct selection *selection,
                           struct berth_error *err);

#endif
