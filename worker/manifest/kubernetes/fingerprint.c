#include "manifest/kubernetes/fingerprint.h"

#include <endian.h>
#include <string.h>
#include <xxhash.h>

uint64_t fingerprint_number(uint64_t hash, uint64_t number)
{
    const uint64_t bytes[] = {htole64(hash), htole64(number)};

    return XXH3_64bits(bytes, sizeof bytes);
}

uint64_t fingerprint_bytes(uint64_t hash, const void *bytes, size_t size)
{
    return fingerprint_number(hash, XXH3_64bits(bytes, size));
}

uint64_t fingerprint_string(uint64_t hash, const char *string)
{
    return fingerprint_bytes(hash, string, strlen(string));
}

uint64_t fingerprint_quantity(uint64_t hash, struct quantity quantity)
{
    return fingerprint_number(fingerprint_number(hash, (uint64_t)quantity.nanos),
                              (uint64_t)(quantity.nanos >> 64));
}

/* 0 for what is absent. A map's members are summed, so that their order does not count. */
static uint64_t digest(const struct value *value)
{
    uint64_t hash = 0;

    if (value_is_empty(value))
        return 0;
    if (value->kind == VALUE_SCALAR)
        return fingerprint_string(0, value->text);
    for (uint32_t i = 0; i < value->count; i++) {
        const uint64_t item = digest(&value->items[i]);

        if (value->kind == VALUE_LIST)
            hash = fingerprint_number(hash, item);
        else if (item != 0)
            hash += fingerprint_string(item, value->items[i].key);
    }
    return hash;
}

uint64_t fingerprint_value(uint64_t hash, const struct value *value)
{
    return fingerprint_number(hash, digest(value));
}
