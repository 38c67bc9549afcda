/* What the unit tests share. */
#ifndef BERTH_TESTS_SUPPORT_H
#define BERTH_TESTS_SUPPORT_H

#include <criterion/criterion.h>

#include "base/text.h"
#include "wire/json.h"

/* Each test runs in a process of its own, and has this arena to itself. */
extern struct arena test_arena;
void free_test_arena(void);

/* The same for all suites: Criterion's runner leaks when tests with different ones run at once. */
#define TIMEOUT_SECONDS 120
#define READING_SUITE(name) TestSuite(name, .fini = free_test_arena, .timeout = TIMEOUT_SECONDS)
#define SUITE(name) READING_SUITE(name)

#define KUEUE(kind) "---\napiVersion: kueue.x-k8s.io/v1beta2\nkind: " kind "\n"

/* Seeded, and the same everywhere. */
uint32_t random_below(uint64_t *state, uint32_t bound);

const char *repeated(const char *piece, size_t count);

void expect_contains(const char *text, const char *part);

/* Without the last newline. */
const char *written(const void *message, enum pb_style style);

/* One line of JSON with ' for ", which is easier to write in C. */
const char *shown(const void *message);

/* The snapshot of a file called "in.yaml", or NULL with the error. */
pb_snapshot *try_snapshot(const char *text, size_t size, struct berth_error *err);
pb_snapshot *snapshot_of(const char *text);
const char *refusal_of(const char *text);

#endif
