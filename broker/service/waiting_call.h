/* A call of the service, from a thread that can wait for its reply. */
#ifndef BERTH_SERVICE_WAITING_CALL_H
#define BERTH_SERVICE_WAITING_CALL_H

#include "service/dispatcher.h"

/* Returns the call's status; *response lives in the arena. At the call's timeout it returns
 * BERTH_DEADLINE_EXCEEDED, though the call may be running, and may yet take effect. */
int call_and_wait(struct dispatcher *dispatcher, const pb_call *call, struct call_manner manner,
                  struct arena *arena, ProtobufCBinaryData *response, struct berth_error *err);

#endif
