/* How large a message may be. service.proto and docs/service.md state the same numbers. */
#ifndef BERTH_BUS_SIZES_H
#define BERTH_BUS_SIZES_H

#include <stddef.h>

#define MIB ((size_t)1 << 20)

#define CALL_LIMIT (64 * MIB)
#define REPLY_LIMIT (1024 * MIB)
#define MCAD_BODY_LIMIT (MIB / 16)

/* The most that a notice carries of a snapshot or an entry; a larger one has to be fetched. */
#define NOTICE_PAYLOAD_LIMIT MIB

#endif
