/* A request has its snapshot either as a message or as the text of manifests. */
#ifndef BERTH_SERVICE_REQUEST_SNAPSHOT_H
#define BERTH_SERVICE_REQUEST_SNAPSHOT_H

#include "wire/message.h"

/* Exactly one of the two must be given. *out is the message, or else lives in the arena. */
int request_snapshot(struct arena *arena, pb_snapshot *given, const char *manifests,
                     pb_snapshot **out, struct berth_error *err);

#endif
