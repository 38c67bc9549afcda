/* Tells on stderr how far a long walk through history has come: on a terminal in one line that is
 * rewritten, and otherwise in a new line now and then. A short walk shows nothing. */
#ifndef BERTH_CLI_PROGRESS_H
#define BERTH_CLI_PROGRESS_H

#include "replay/history.h"

struct progress {
    bool is_on_terminal;
    int64_t next_ms; /* by the steady clock */
};

/* progress must outlast the listener. Call status_line_erase() at the end. */
struct history_listener progress_start(struct progress *progress);

#endif
