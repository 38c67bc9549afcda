#include <pthread.h>

#include "metrics/registry.h"
#include "support.h"

SUITE(metrics);

static const struct metric jobs = {
    "jobs_total", METRIC_COUNTER, "Jobs.", {"pool", "state"}, .series_limit = 2,
};
static const struct metric level = {"level", METRIC_GAUGE, "The level."};
static const struct metric lag = {"lag", METRIC_GAUGE, "Lag.", {"pool"}, .series_limit = 1};
static const struct metric waits = {
    "wait_seconds",
    METRIC_HISTOGRAM,
    "Waits.",
    .buckets = &(struct metric_buckets){{0.1, 2}},
};

#define JOBS_HEADER "# HELP jobs_total Jobs.\n# TYPE jobs_total counter\n"

/* Destroys the registry. */
static const char *final_text(struct metrics *metrics)
{
    struct text text = {.arena = &test_arena};

    cr_assert_eq(metrics_write(metrics, &text, NULL), BERTH_OK);
    metrics_destroy(metrics);
    return text_string(&text);
}

Test(metrics, series_come_in_order_with_exact_numbers)
{
    struct metrics *metrics = metrics_create();

    metrics_set(metrics, &level, NO_LABELS, 3);
    metrics_add(metrics, &level, NO_LABELS, -2.9);
    metrics_add(metrics, &jobs, LABELS("west", "done"), 9007199254740990);
    metrics_add(metrics, &jobs, LABELS("west", "done"), 1);
    metrics_declare(metrics, &jobs, LABELS("east", "done"));
    cr_expect_str_eq(final_text(metrics),
                     JOBS_HEADER "jobs_total{pool=\"east\",state=\"done\"} 0\n"
                                 "jobs_total{pool=\"west\",state=\"done\"} 9007199254740991\n"
                                 "# HELP level The level.\n# TYPE level gauge\nlevel 0.1\n");
}

Test(metrics, a_bucket_includes_its_bound_and_all_below)
{
    struct metrics *metrics = metrics_create();

    metrics_observe(metrics, &waits, NO_LABELS, 0.1);
    metrics_observe(metrics, &waits, NO_LABELS, 1);
    metrics_observe(metrics, &waits, NO_LABELS, 7);
    cr_expect_str_eq(final_text(metrics),
                     "# HELP wait_seconds Waits.\n# TYPE wait_seconds histogram\n"
                     "wait_seconds_bucket{le=\"0.1\"} 1\nwait_seconds_bucket{le=\"2\"} 2\n"
                     "wait_seconds_bucket{le=\"+Inf\"} 3\n"
                     "wait_seconds_sum 8.1\nwait_seconds_count 3\n");
}

Test(metrics, label_values_are_escaped)
{
    struct metrics *metrics = metrics_create();

    metrics_add(metrics, &jobs, LABELS("a\"} 1\nb\\", "é"), 1);
    cr_expect_str_eq(final_text(metrics),
                     JOBS_HEADER "jobs_total{pool=\"a\\\"} 1\\nb\\\\\",state=\"é\"} 1\n");
}

Test(metrics, series_past_the_limit_share_one)
{
    struct metrics *metrics = metrics_create();

    for (int i = 0; i < 200; i++)
        metrics_add(metrics, &jobs, LABELS(arena_printf(&test_arena, "p%d", i % 100), "done"), 1);
    cr_expect_str_eq(final_text(metrics),
                     JOBS_HEADER "jobs_total{pool=\"(other)\",state=\"(other)\"} 196\n"
                                 "jobs_total{pool=\"p0\",state=\"done\"} 2\n"
                                 "jobs_total{pool=\"p1\",state=\"done\"} 2\n");
}

Test(metrics, a_raised_overflow_shows_the_worst)
{
    struct metrics *metrics = metrics_create();

    metrics_raise(metrics, &lag, LABELS("a"), 1);
    metrics_raise(metrics, &lag, LABELS("b"), 9);
    metrics_raise(metrics, &lag, LABELS("c"), 4);
    cr_expect_not_null(strstr(final_text(metrics), "lag{pool=\"(other)\"} 9\nlag{pool=\"a\"} 1\n"));
}

Test(metrics, values_that_cannot_be_shown_overflow)
{
    struct metrics *metrics = metrics_create();
    const char *too_long = arena_printf(&test_arena, "%*d", METRIC_LABEL_VALUE_LIMIT + 1, 0);

    metrics_add(metrics, &jobs, LABELS(too_long, "done"), 1);
    metrics_add(metrics, &jobs, LABELS("east", "\xff"), 1);
    cr_expect_str_eq(final_text(metrics),
                     JOBS_HEADER "jobs_total{pool=\"(other)\",state=\"(other)\"} 2\n");
}

static void *count_jobs(void *metrics)
{
    for (int i = 0; i < 20000; i++)
        metrics_add(metrics, &jobs, LABELS("east", "done"), 1);
    return NULL;
}

Test(metrics, threads_lose_no_update)
{
    struct metrics *metrics = metrics_create();
    pthread_t threads[4];

    for (size_t i = 0; i < COUNT_OF(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, count_jobs, metrics), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    cr_expect_not_null(strstr(final_text(metrics), "} 80000\n"));
}
