#include "process/signals.h"

#include <signal.h>
#include <stddef.h>

static sigset_t stop_signals(void)
{
    struct sigaction hangup;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGINT);
    /* nohup ignores SIGHUP, but a signal that is blocked would arrive all the same. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    return set;
}

void signals_hold(void)
{
    const sigset_t set = stop_signals();

    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

void signals_release(void)
{
    const sigset_t set = stop_signals();

    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

bool signals_await_stop(int timeout_ms)
{
    const sigset_t set = stop_signals();
    const struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};

    return sigtimedwait(&set, NULL, &timeout) > 0;
}
