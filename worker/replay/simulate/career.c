#include "replay/simulate/career.h"

#include "base/amount.h"

/* For what the previous snapshot did not show yet. Its own time is trusted only between the two. */
static int64_t moment_in(struct interval interval, int64_t stated_ms)
{
    const bool is_between = stated_ms > interval.previous_ms && stated_ms < interval.now_ms;

    return is_between ? stated_ms : interval.now_ms;
}

struct career career_begin(int64_t created_ms, struct interval interval)
{
    const int64_t arrival_ms = moment_in(interval, created_ms);

    return (struct career){arrival_ms, ENDING_NOT_STARTED, .since_ms = arrival_ms};
}

static void start(struct career *career, int64_t at_ms)
{
    career->was_restarted = career->ending >= ENDING_NOT_FINISHED;
    career->ending = ENDING_NOT_FINISHED;
    career->is_running = true;
    career->is_granted = false;
    career->since_ms = amount_max(at_ms, career->arrival_ms);
    career->doomed_until_ms = 0;
}

static void stop(struct career *career, int64_t now_ms)
{
    if (career->is_running && career->doomed_until_ms == 0) {
        career->ending = ENDING_FINISHED;
        career->run_ms = now_ms - career->since_ms;
    }
    career->is_running = false;
}

/* Whether it was evicted and started again between two snapshots. A group's start also moves as
 * its pods take turns, so there it takes an eviction that was decided. */
static bool has_begun_anew(const struct career *career, const struct glimpse *glimpse,
                           struct interval interval)
{
    return career->stamp_ms != 0 &&
           glimpse->started_ms > amount_max(career->stamp_ms, interval.previous_ms) &&
           (glimpse->pods.count == 0 || career->doomed_until_ms != 0);
}

static void observe_running(struct career *career, const struct glimpse *glimpse,
                            struct interval interval)
{
    if (!career->is_running || has_begun_anew(career, glimpse, interval))
        start(career, moment_in(interval, glimpse->started_ms));
    career->stamp_ms = glimpse->started_ms;
    career->run_ms = amount_max(career->run_ms, interval.now_ms - career->since_ms);
    if (interval.now_ms > career->doomed_until_ms)
        career->doomed_until_ms = 0;
}

void career_observe(struct career *career, const struct glimpse *glimpse, struct interval interval)
{
    if (glimpse->progress == SEEN_RUNNING) {
        observe_running(career, glimpse, interval);
        return;
    }
    if (glimpse->progress == SEEN_IDLE) {
        if (career->is_granted)
            start(career, career->since_ms);
        stop(career, interval.now_ms);
        return;
    }

    /* It has work to do, so what looked like its end was none. */
    if (career->ending == ENDING_FINISHED || glimpse->progress == SEEN_STOPPING)
        career->ending = ENDING_NOT_FINISHED;
    if (career->ending == ENDING_WITHDRAWN)
        career->ending = ENDING_NOT_STARTED;
    career->is_running = false;
    career->is_granted &= glimpse->progress == SEEN_WAITING;
    career->since_ms = interval.now_ms;
}

void career_lose_sight(struct career *career, int64_t now_ms)
{
    if (career->is_granted) /* it started and ended between two snapshots */
        start(career, career->since_ms);
    stop(career, now_ms);
    if (career->ending == ENDING_NOT_STARTED)
        career->ending = ENDING_WITHDRAWN;
}
