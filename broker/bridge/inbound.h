/* From the bus to a broker. A message is acknowledged once a broker has taken it, or the bus has
 * taken its dead letter. Its digest is the call's idempotency key, so it may well come twice. */
#ifndef BERTH_BRIDGE_INBOUND_H
#define BERTH_BRIDGE_INBOUND_H

/* The body of the receiving thread, whose context is the station. */
void *inbound_run(void *context);

#endif
