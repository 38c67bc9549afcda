/* Asks for memory to be brought into the cache. It is only a hint: it changes no result, and any
 * address will do. */
#ifndef BERTH_BASE_PREFETCH_H
#define BERTH_BASE_PREFETCH_H

#include <stddef.h>

/* For functions that only prefetch: a compiler would drop a call to one, as having no effect. */
#define PREFETCHER __attribute__((always_inline)) static inline

enum {
    CACHE_LINE = 64
};

PREFETCHER void prefetch(const void *start, size_t size)
{
    for (size_t at = 0; at < size + CACHE_LINE - 1; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

#endif
