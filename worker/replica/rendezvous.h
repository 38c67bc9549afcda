/* Which worker should have which pool. Each worker works it out alone and all agree; when one joins
 * or leaves, only the pools that it gains or had change hands. */
#ifndef BERTH_REPLICA_RENDEZVOUS_H
#define BERTH_REPLICA_RENDEZVOUS_H

#include "wire/service.h"

/* NULL if there is no worker. */
const pb_member *rendezvous_pick(const char *pool, pb_member *const *workers, size_t count);

#endif
