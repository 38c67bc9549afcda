/* TLS for listeners and dialers. */
#ifndef BERTH_BUS_TLS_H
#define BERTH_BUS_TLS_H

#include "base/error.h"

/* The contents of PEM files; NULL for those that were not given. */
struct tls_identity {
    const char *certificate; /* with its chain */
    const char *key;
    const char *authority; /* a listener that has one admits only peers that it has signed for */
};

/* Finds the faults that would otherwise show only as handshakes that fail. */
int tls_identity_check(const struct tls_identity *identity, struct berth_error *err);

#endif
