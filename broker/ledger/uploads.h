/* Messages that arrive in parts. KeepPart in service.proto has the rules. */
#ifndef BERTH_LEDGER_UPLOADS_H
#define BERTH_LEDGER_UPLOADS_H

#include "ledger/ledger.h"
#include "wire/service.h"

/* digest names the message, and size_limit is for all of its parts together. */
int ledger_keep_part(struct ledger *ledger, struct arena *arena, const char *digest,
                     const pb_keep_part_request *part, size_t size_limit,
                     pb_keep_part_response *response, struct berth_error *err);

#endif
