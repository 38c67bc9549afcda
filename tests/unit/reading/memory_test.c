/* Arenas, and what lives in them: vectors, names and text. */
#include <stdalign.h>

#include "base/names.h"
#include "support.h"

READING_SUITE(memory);

Test(memory, allocations_are_aligned_and_zeroed_even_after_a_rewind)
{
    for (size_t size = 1; size < 100000; size = size * 3 + 1) {
        const struct arena_mark mark = arena_mark(&test_arena);

        memset(arena_alloc(&test_arena, size, 1), 0xFF, size);
        arena_rewind(&test_arena, mark);

        const char *bytes = arena_alloc(&test_arena, size, 1);
        cr_assert_eq((uintptr_t)bytes % alignof(max_align_t), 0);
        cr_assert_null(memchr(bytes, 0xFF, size));
    }
}

Test(memory, a_rewind_keeps_what_came_before_and_gives_back_the_rest)
{
    const char *kept = arena_strdup(&test_arena, "kept");
    const struct arena_mark mark = arena_mark(&test_arena);

    for (int i = 0; i < 1000; i++) {
        arena_alloc(&test_arena, 100000, 1);
        arena_rewind(&test_arena, mark);
    }
    cr_assert_str_eq(kept, "kept");
    cr_assert_lt(test_arena.held, 300000);
}

static int allocate_ten_megabytes(void *arena, struct berth_error *err)
{
    (void)err;
    for (int i = 0; i < 1000; i++)
        arena_alloc(arena, 10000, 1);
    return BERTH_OK;
}

Test(memory, a_limit_leaves_through_the_guard_of_the_parent)
{
    struct arena child = {.parent = &test_arena, .limit = 1 << 20};
    struct berth_error err;

    cr_assert_eq(arena_guard(&test_arena, allocate_ten_megabytes, &child, &err),
                 BERTH_RESOURCE_EXHAUSTED);
    cr_assert_str_eq(err.message, "needs more memory than is allowed");
    cr_assert_leq(child.held, child.limit);
    cr_assert_null(arena_try_alloc(&child, 1 << 20));
    arena_free(&child);
    cr_assert_eq(child.held, 0);
}

static int allocate_too_many(void *arena, struct berth_error *err)
{
    (void)err;
    arena_alloc(arena, SIZE_MAX / 2 + 2, 2);
    return BERTH_OK;
}

Test(memory, a_size_that_would_wrap_is_refused)
{
    cr_assert_eq(arena_guard(&test_arena, allocate_too_many, &test_arena, NULL),
                 BERTH_RESOURCE_EXHAUSTED);
}

Test(memory, a_vector_keeps_its_items_as_it_grows)
{
    VECTOR(int) numbers = {0};
    int expected = 0;

    for (int i = 0; i < 1000; i++)
        VECTOR_PUSH(&test_arena, &numbers, i);
    VECTOR_EACH (number, &numbers)
        cr_assert_eq(*number, expected++);
    cr_assert_eq(expected, 1000);
}

Test(memory, names_are_numbered_in_order_of_arrival)
{
    struct names names = {.arena = &test_arena};
    bool added;

    cr_assert_eq(names_find(&names, "name-0"), NO_NAME);
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 5000; i++) {
            cr_assert_eq(names_intern(&names, arena_printf(&test_arena, "name-%u", i), &added), i);
            cr_assert_eq(added, round == 0);
        }
    }
    cr_assert_eq(names_find(&names, "name-4321"), 4321);
    cr_assert_eq(names_find(&names, "name-5000"), NO_NAME);
    cr_assert_str_eq(names_text(&names, 17), "name-17");
}

Test(memory, names_may_be_empty_or_hold_nul)
{
    struct names names = {.arena = &test_arena};

    cr_assert_eq(names_intern_bytes(&names, "a\0b", 3, NULL), 0);
    cr_assert_eq(names_intern_bytes(&names, "a\0c", 3, NULL), 1);
    cr_assert_eq(names_intern(&names, "", NULL), 2);
    cr_assert_eq(names_find(&names, "a"), NO_NAME);
    cr_assert_eq(names_find_bytes(&names, "a\0c", 3), 1);
}

Test(memory, text_takes_pieces_of_any_length)
{
    struct text text = {.arena = &test_arena};

    cr_assert_str_eq(text_string(&text), "");
    text_add(&text, "x");
    text_printf(&text, "%s", repeated("x", 511));
    text_printf(&text, "%s", repeated("x", 512));
    cr_assert_str_eq(text_string(&text), repeated("x", 1024));
}

Test(memory, printable_text_cannot_disturb_a_terminal)
{
    static const char *const cases[][2] = {
        {"plain é 日本 😀", "plain é 日本 😀"},
        {"\x1b[2J", "\\x1b[2J"},
        {"two\nlines", "two\\x0alines"},
        {"a\xC2\x9Bz", "a\\u009bz"},
        {"a\xE2\x80\xA8z", "a\\u2028z"},
        {"cut \xE6\x97", "cut \\xe6\\x97"},
        {"overlong \xC0\xAF", "overlong \\xc0\\xaf"},
        {"surrogate \xED\xA0\x80", "surrogate \\xed\\xa0\\x80"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(text_printable(&test_arena, cases[i][0]), cases[i][1]);
}

Test(memory, a_long_error_is_cut_between_characters)
{
    struct berth_error err;

    error_format(&err, BERTH_NOT_FOUND, "%s", repeated("日", 1000));
    error_prefix(&err, "%s", "file");
    cr_assert_eq(err.status, BERTH_NOT_FOUND);
    cr_assert(text_starts_with(err.message, "file: 日"));
    cr_assert_eq(utf8_valid_prefix(err.message, strlen(err.message)), strlen(err.message));
}
