/* The machine's clocks. The engine, the model and policies never read them. */
#ifndef BERTH_BASE_CLOCK_H
#define BERTH_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Since the Unix epoch. */
static inline int64_t clock_wall_ms(void)
{
    return clock_ns(CLOCK_REALTIME) / 1000000;
}

/* For deadlines and durations: it never goes back. */
static inline int64_t clock_steady_ms(void)
{
    return clock_ns(CLOCK_MONOTONIC) / 1000000;
}

/* The same clock, for measuring. */
static inline double clock_steady_seconds(void)
{
    return (double)clock_ns(CLOCK_MONOTONIC) / 1e9;
}

#endif
