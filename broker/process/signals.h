/* Signals, taken where a loop asks for them instead of in handlers. SIGTERM and SIGINT tell a
 * process to stop, and so does SIGHUP unless it is given another use. */
#ifndef BERTH_PROCESS_SIGNALS_H
#define BERTH_PROCESS_SIGNALS_H

#include <stdbool.h>

/* Call it before any thread starts, NNG's included, so that all inherit the mask. */
void signals_hold(void);

/* From now on signals_await_stop() answers SIGHUP by calling act, even under nohup. Call it before
 * any thread starts. */
void signals_on_hangup(void (*act)(void *context), void *context);

/* In a child, before exec. */
void signals_release(void);

/* Returns true as soon as the process is told to stop, once for each signal; or else false, after
 * timeout_ms at most. */
bool signals_await_stop(int timeout_ms);

#endif
