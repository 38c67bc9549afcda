/* From the journal to the bus. The cursor is saved only after the bus has acknowledged all that is
 * before it, so a bridge that is killed sends some entries twice, and none never. */
#ifndef BERTH_BRIDGE_OUTBOUND_H
#define BERTH_BRIDGE_OUTBOUND_H

#include "bridge/pages.h"

/* The body of the sending thread, whose context is a struct pages. */
void *outbound_run(void *context);

#endif
