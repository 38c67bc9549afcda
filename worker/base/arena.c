#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/text.h"

/* Under AddressSanitizer, allocations have poisoned gaps between them, as malloc's do. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define GAP 16
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#define GAP 0
#endif

/* Gives each allocation a block of its own, so that a test can make any one of them fail. */
#ifndef ARENA_UNPOOLED
#define ARENA_UNPOOLED 0
#endif

enum {
    ALIGNMENT = alignof(max_align_t),
    SMALLEST_BLOCK = 16 * 1024,
    HUGE_PAGE = 2 * 1024 * 1024,
    SHELF_PLACES = 6,
};

enum escape_cause {
    OUT_OF_MEMORY = 1,
    OVER_LIMIT,
};

struct arena_block {
    struct arena_block *below;
    size_t size;
    size_t used;
    alignas(max_align_t) char bytes[];
};

/* Freed blocks of one huge page, for any thread's next arena. The system would clear new ones. */
static _Atomic(struct arena_block *) shelf[SHELF_PLACES];
static bool uses_shelf;

void arena_reuse_huge_blocks(void)
{
    uses_shelf = true;
}

static bool shelve(struct arena_block *block)
{
    if (!uses_shelf || sizeof *block + block->size != HUGE_PAGE)
        return false;

    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
    for (size_t i = 0; i < SHELF_PLACES; i++) {
        struct arena_block *vacant = NULL;

        if (atomic_compare_exchange_strong(&shelf[i], &vacant, block))
            return true;
    }
    return false;
}

/* NULL if the shelf is empty. */
static struct arena_block *unshelve(void)
{
    struct arena_block *block = NULL;

    for (size_t i = 0; i < SHELF_PLACES && block == NULL; i++)
        block = atomic_exchange(&shelf[i], NULL);
    return block;
}

static void release_block(struct arena *arena, struct arena_block *block)
{
    if (block == NULL)
        return;
    arena->held -= block->size;
    if (!shelve(block))
        free(block);
}

void arena_free(struct arena *arena)
{
    arena_rewind(arena, (struct arena_mark){0});
    release_block(arena, arena->spare);
    arena->spare = NULL;
}

/* Blocks grow with the arena, so that a small one stays small and a large one has few blocks. The
 * largest fill one huge page, unless an allocation needs more. */
static size_t next_block_size(const struct arena *arena, size_t needed)
{
    size_t size =
        arena->held < HUGE_PAGE / 4 ? arena->held : HUGE_PAGE - sizeof(struct arena_block);

    if (size < SMALLEST_BLOCK)
        size = SMALLEST_BLOCK;
    return size > needed && !ARENA_UNPOOLED ? size : needed;
}

static bool over_limit(const struct arena *arena, size_t needed)
{
    return arena->limit != 0 && arena->held + next_block_size(arena, needed) > arena->limit;
}

/* Faulting in small pages one by one would take a third of the time of a large decision. */
static struct arena_block *new_block(size_t size)
{
    const size_t whole = sizeof(struct arena_block) + size;
    void *memory;

    if (whole < HUGE_PAGE)
        return malloc(whole);
    if (whole == HUGE_PAGE && (memory = unshelve()) != NULL)
        return memory;
    if (posix_memalign(&memory, HUGE_PAGE, whole) != 0)
        return NULL;
    madvise(memory, whole, MADV_HUGEPAGE); /* only advice: it may fail */
    return memory;
}

static struct arena_block *push_block(struct arena *arena, size_t needed)
{
    struct arena_block *block = arena->spare;

    if (block != NULL && block->size >= needed && !ARENA_UNPOOLED) {
        arena->spare = NULL;
    } else {
        const size_t size = next_block_size(arena, needed);

        block = over_limit(arena, needed) ? NULL : new_block(size);
        if (block == NULL)
            return NULL;
        block->size = size;
        arena->held += size;
        ASAN_POISON_MEMORY_REGION(block->bytes, size);
    }
    block->used = 0;
    block->below = arena->top;
    arena->top = block;
    return block;
}

static size_t padded(size_t size)
{
    return (size + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static bool has_room(const struct arena *arena, size_t size)
{
    const struct arena_block *block = arena->top;

    return block != NULL && size <= SIZE_MAX / 2 && padded(size) <= block->size - block->used;
}

static void *take(struct arena_block *block, size_t size)
{
    void *memory = block->bytes + block->used;

    block->used += padded(size);
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_try_alloc(struct arena *arena, size_t size)
{
    if (!has_room(arena, size) && (size > SIZE_MAX / 2 || push_block(arena, padded(size)) == NULL))
        return NULL;
    return take(arena->top, size);
}

static _Noreturn void escape(const struct arena *arena, enum escape_cause cause)
{
    while (arena != NULL && arena->escape == NULL)
        arena = arena->parent;
    if (arena == NULL)
        error_abort(__FILE__, __LINE__, "out of memory");
    longjmp(*arena->escape, cause);
}

__attribute__((noinline)) static void *grow_or_escape(struct arena *arena, size_t size)
{
    void *memory = arena_try_alloc(arena, size);

    if (memory == NULL)
        escape(arena, over_limit(arena, padded(size)) ? OVER_LIMIT : OUT_OF_MEMORY);
    return memory;
}

static inline void *alloc_or_escape(struct arena *arena, size_t size)
{
    return has_room(arena, size) ? take(arena->top, size) : grow_or_escape(arena, size);
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;

    if (__builtin_mul_overflow(count, size, &total))
        escape(arena, OUT_OF_MEMORY);
    return memset(alloc_or_escape(arena, total), 0, total);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = alloc_or_escape(arena, size);

    return size == 0 ? copy : memcpy(copy, bytes, size);
}

char *arena_strdup(struct arena *arena, const char *string)
{
    return arena_copy(arena, string, strlen(string) + 1);
}

char *arena_strndup(struct arena *arena, const char *bytes, size_t length)
{
    char *copy = alloc_or_escape(arena, length + 1);

    if (length > 0)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct text text = {.arena = arena};
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->top, arena->top != NULL ? arena->top->used : 0};
}

void arena_rewind(struct arena *arena, struct arena_mark mark)
{
    while (arena->top != mark.block) {
        struct arena_block *block = arena->top;

        BERTH_ASSERT(block != NULL); /* the mark is this arena's, and was not rewound past */
        arena->top = block->below;
        release_block(arena, arena->spare);
        arena->spare = block;
        ASAN_POISON_MEMORY_REGION(block->bytes, block->used);
    }
    if (mark.block != NULL) {
        ASAN_POISON_MEMORY_REGION(mark.block->bytes + mark.used, mark.block->used - mark.used);
        mark.block->used = mark.used;
    }
}

int arena_guard(struct arena *arena, int (*body)(void *context, struct berth_error *err),
                void *context, struct berth_error *err)
{
    jmp_buf *const outer = arena->escape;
    jmp_buf here;
    int status;

    arena->escape = &here;
    switch (setjmp(here)) {
    case 0:
        status = body(context, err);
        break;
    case OVER_LIMIT:
        status = error_set(err, BERTH_RESOURCE_EXHAUSTED, "needs more memory than is allowed");
        break;
    default:
        status = error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
        break;
    }
    arena->escape = outer;
    return status;
}
