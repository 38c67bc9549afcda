#include "process/monitor.h"

#include <string.h>

void monitor_init(struct monitor *monitor)
{
    pthread_condattr_t steady;

    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&monitor->lock, NULL);
}

void monitor_destroy(struct monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
}

void monitor_enter(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}

void monitor_leave(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

void monitor_wait_until(struct monitor *monitor, int64_t steady_ms)
{
    const struct timespec until = {steady_ms / 1000, steady_ms % 1000 * 1000000};

    pthread_cond_timedwait(&monitor->changed, &monitor->lock, &until);
}

void monitor_notify(struct monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

void monitor_notify_one(struct monitor *monitor)
{
    pthread_cond_signal(&monitor->changed);
}

int thread_start(pthread_t *thread, void *(*body)(void *), void *argument, struct berth_error *err)
{
    const int failure = pthread_create(thread, NULL, body, argument);

    if (failure != 0)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "cannot start a thread: %s",
                         strerror(failure));
    return BERTH_OK;
}
