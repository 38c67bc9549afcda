#include "progress.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "command.h"

enum {
    QUIET_MS = 1000,
    TERMINAL_PERIOD_MS = 200,
    LOG_PERIOD_MS = 10000,
};

#define PROGRESS_FORMAT "%" PRIu64 " of %" PRIu64 " entries (%.0f%%)"
#define ERASE_LINE "\x1b[K"

static void show(void *context, uint64_t done, uint64_t total)
{
    struct progress *progress = context;
    const int64_t now_ms = clock_steady_ms();
    const double percent = 100.0 * (double)done / (double)total;

    if (now_ms < progress->next_ms)
        return;
    progress->next_ms = now_ms + (progress->is_on_terminal ? TERMINAL_PERIOD_MS : LOG_PERIOD_MS);
    if (!progress->is_on_terminal) {
        say(PROGRESS_FORMAT, done, total, percent);
        return;
    }
    fflush(stdout);
    progress->has_drawn = true;
    fprintf(stderr, ERASE_LINE "berth: " PROGRESS_FORMAT "\r", done, total, percent);
    /* It waits in stdout's buffer, and so clears the line just before the next result. */
    if (isatty(STDOUT_FILENO))
        fputs(ERASE_LINE, stdout);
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

void progress_end(const struct progress *progress)
{
    if (progress->has_drawn)
        fputs(ERASE_LINE, stderr);
}
