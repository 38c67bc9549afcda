/* Memory that is freed all at once.
 *
 * arena_alloc() never returns NULL. When memory or the arena's limit runs out it leaves through
 * the innermost arena_guard() of the arena or its parent, which then returns an error; with no
 * guard it aborts. So code under a guard checks no allocation, and must own nothing but arenas
 * and things that the guard's caller can release.
 *
 * A zeroed struct arena is empty and ready. One thread uses an arena at a time. */
#ifndef BERTH_BASE_ARENA_H
#define BERTH_BASE_ARENA_H

#include <setjmp.h>
#include <stddef.h>

#include "base/error.h"

struct arena {
    size_t limit;         /* the most bytes it may take from the system; 0 for no limit */
    struct arena *parent; /* optional: whose guard serves when this arena has none */

    struct arena_block *top;
    struct arena_block *spare; /* one rewound block, kept so that loops do not call malloc */
    size_t held;
    jmp_buf *escape;
};

struct arena_mark {
    struct arena_block *block;
    size_t used;
};

/* Frees all that the arena holds, and leaves it ready for use. */
void arena_free(struct arena *arena);

/* From now on the process keeps up to 12 MiB of what arenas free, for other arenas. For a server to
 * call before it starts threads. */
void arena_reuse_huge_blocks(void);

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type) ((type *)arena_alloc((arena), 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

/* Not zeroed, and NULL on failure: for libraries that take an allocator. */
void *arena_try_alloc(struct arena *arena, size_t size);

void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strdup(struct arena *arena, const char *string);
/* Copies exactly length bytes, and adds a NUL. */
char *arena_strndup(struct arena *arena, const char *bytes, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* arena_rewind() frees what was allocated since the mark. Marks nest. */
struct arena_mark arena_mark(const struct arena *arena);
void arena_rewind(struct arena *arena, struct arena_mark mark);

/* Returns body's status, or BERTH_RESOURCE_EXHAUSTED if an allocation failed inside it. */
int arena_guard(struct arena *arena, int (*body)(void *context, struct berth_error *err),
                void *context, struct berth_error *err);

#endif
