/* Threads, and a lock with a condition that waits by the steady clock. */
#ifndef BERTH_PROCESS_MONITOR_H
#define BERTH_PROCESS_MONITOR_H

#include <pthread.h>
#include <stdint.h>

#include "base/error.h"

struct monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

void monitor_init(struct monitor *monitor);
void monitor_destroy(struct monitor *monitor);

void monitor_enter(struct monitor *monitor);
void monitor_leave(struct monitor *monitor);

/* All from inside. A wait may end early; monitor_notify() wakes every waiter. */
void monitor_wait_until(struct monitor *monitor, int64_t steady_ms);
void monitor_notify(struct monitor *monitor);
void monitor_notify_one(struct monitor *monitor);

int thread_start(pthread_t *thread, void *(*body)(void *), void *argument, struct berth_error *err);

#endif
