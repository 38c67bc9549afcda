#include "process/signals.h"

#include <signal.h>
#include <stddef.h>

static struct {
    void (*act)(void *context);
    void *context;
} on_hangup;

static sigset_t held_signals(void)
{
    struct sigaction hangup;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGINT);
    /* nohup ignores SIGHUP, but a signal that is blocked would arrive all the same. */
    if (on_hangup.act != NULL ||
        (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN))
        sigaddset(&set, SIGHUP);
    return set;
}

void signals_hold(void)
{
    const sigset_t set = held_signals();

    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

void signals_on_hangup(void (*act)(void *context), void *context)
{
    on_hangup.act = act;
    on_hangup.context = context;
    signals_hold();
}

void signals_release(void)
{
    const sigset_t set = held_signals();

    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

bool signals_await_stop(int timeout_ms)
{
    const sigset_t set = held_signals();
    const struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};

    const int taken = sigtimedwait(&set, NULL, &timeout);
    if (taken != SIGHUP || on_hangup.act == NULL)
        return taken > 0;
    on_hangup.act(on_hangup.context);
    return false;
}
