/* The log of a long-running process: one line on stderr for each call, from any thread. Whatever
 * the arguments hold, a call cannot make a second line or a terminal escape. */
#ifndef BERTH_BASE_LOG_H
#define BERTH_BASE_LOG_H

#include "base/error.h"

/* component says who speaks, such as "broker". */
void log_line(const char *level, const char *component, const char *format, ...) PRINTF_LIKE(3);

#define log_info(...) log_line("info", __VA_ARGS__)
#define log_warn(...) log_line("warn", __VA_ARGS__)
#define log_error(...) log_line("error", __VA_ARGS__)

#endif
