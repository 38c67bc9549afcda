/* Keeps the history within its bounds, on a thread and a connection of its own: so it holds up no
 * call, and goes on when Redis is too full for anything else. Every broker has one. */
#ifndef BERTH_SERVICE_TRIMMER_H
#define BERTH_SERVICE_TRIMMER_H

#include "service/methods.h"

struct trimmer;

int trimmer_create(struct trimmer **out, const struct service *service, struct berth_error *err);
void trimmer_destroy(struct trimmer *trimmer);

#endif
