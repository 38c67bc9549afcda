#include "progress.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "command.h"
#include "status_line.h"

enum {
    QUIET_MS = 1000,
    TERMINAL_PERIOD_MS = 200,
    LOG_PERIOD_MS = 10000,
};

#define PROGRESS_FORMAT "%" PRIu64 " of %" PRIu64 " entries (%.0f%%)"

static void show(void *context, uint64_t done, uint64_t total)
{
    struct progress *progress = context;
    const int64_t now_ms = clock_steady_ms();
    const double percent = 100.0 * (double)done / (double)total;

    if (now_ms < progress->next_ms)
        return;
    progress->next_ms = now_ms + (progress->is_on_terminal ? TERMINAL_PERIOD_MS : LOG_PERIOD_MS);
    if (progress->is_on_terminal)
        status_line_show("berth: " PROGRESS_FORMAT, done, total, percent);
    else
        say(PROGRESS_FORMAT, done, total, percent);
}

static void tell_of_trimming(void *context, uint64_t first, uint64_t last)
{
    (void)context;
    say("entries %" PRIu64 " to %" PRIu64 " were trimmed before they could be read", first, last);
}

struct history_listener progress_start(struct progress *progress)
{
    *progress = (struct progress){isatty(STDERR_FILENO), clock_steady_ms() + QUIET_MS};
    return (struct history_listener){show, tell_of_trimming, progress};
}
