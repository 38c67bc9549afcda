/* Hashes of what a document says, whatever its syntax and the order of its keys. They end up in
 * stored snapshots, so they are the same on every machine. */
#ifndef BERTH_MANIFEST_KUBERNETES_FINGERPRINT_H
#define BERTH_MANIFEST_KUBERNETES_FINGERPRINT_H

#include "base/quantity.h"
#include "document/value.h"

/* Each returns the hash of what `hash` stands for, followed by its argument. */
uint64_t fingerprint_number(uint64_t hash, uint64_t number);
uint64_t fingerprint_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t fingerprint_string(uint64_t hash, const char *string);
uint64_t fingerprint_quantity(uint64_t hash, struct quantity quantity);

/* NULL, and all that is empty, count as absent. */
uint64_t fingerprint_value(uint64_t hash, const struct value *value);

#endif
