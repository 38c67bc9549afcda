/* Signals, taken where a loop asks for them instead of in handlers. SIGTERM, SIGINT and SIGHUP tell
 * a process to stop. */
#ifndef BERTH_PROCESS_SIGNALS_H
#define BERTH_PROCESS_SIGNALS_H

#include <stdbool.h>

/* Call it before any thread starts, NNG's included, so that all inherit the mask. */
void signals_hold(void);

/* In a child, before exec. */
void signals_release(void);

/* Returns true as soon as the process is told to stop, once for each signal; or else false after
 * timeout_ms. */
bool signals_await_stop(int timeout_ms);

#endif
