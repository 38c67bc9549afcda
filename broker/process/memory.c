#include "process/memory.h"

#include <limits.h>
#include <malloc.h>

enum {
    LARGE_BLOCK = 1 << 20,
    LARGEST_THRESHOLD = 32 << 20, /* that glibc takes */
    KEPT_FREE = 8 << 20, /* at the top of each thread's heap, so that small calls fault no page */
};

/* Left alone, glibc raises both thresholds to fit the largest block that it has seen freed. Each
 * thread then keeps the memory of the largest snapshot that it has ever worked on. */
void memory_return_promptly(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE);
#endif
}

void memory_keep_for_reuse(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGEST_THRESHOLD);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
#endif
}
