/* The log of a long-running process: one line on stderr for each call, from any thread. Whatever
 * the arguments hold, a call cannot make a second line or a terminal escape. */
#ifndef BERTH_BASE_LOG_H
#define BERTH_BASE_LOG_H

#include <stdbool.h>

#include "base/error.h"

/* From now on each line is a JSON object. Call it before the process has any other thread. */
void log_use_json(void);
bool log_is_json(void);

/* component says who speaks, such as "broker". */
void log_line(const char *level, const char *component, const char *format, ...) PRINTF_LIKE(3);

/* The same for texts that are printable already. It needs no memory. */
void log_printable(const char *level, const char *component, const char *message);

#define log_info(...) log_line("info", __VA_ARGS__)
#define log_warn(...) log_line("warn", __VA_ARGS__)
#define log_error(...) log_line("error", __VA_ARGS__)

#endif
