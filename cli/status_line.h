/* A line on stderr that is rewritten as work goes on, and that leaves no trace. For a terminal. */
#ifndef BERTH_CLI_STATUS_LINE_H
#define BERTH_CLI_STATUS_LINE_H

#include "base/text.h"

void status_line_show(const char *format, ...) PRINTF_LIKE(1);

/* It does nothing if none is shown. */
void status_line_erase(void);

#endif
