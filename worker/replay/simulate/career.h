/* When one job arrived and how long it ran, as far as a pool's snapshots and decisions tell. */
#ifndef BERTH_SIMULATE_CAREER_H
#define BERTH_SIMULATE_CAREER_H

#include "replay/simulate/glimpse.h"

/* When a snapshot was taken, and the one before it. For the first both are the same. */
struct interval {
    int64_t previous_ms;
    int64_t now_ms;
};

enum ending {
    ENDING_NOT_STARTED,
    ENDING_WITHDRAWN, /* it left without having started */
    ENDING_NOT_FINISHED,
    ENDING_FINISHED,
};

struct career {
    int64_t arrival_ms;
    enum ending ending; /* so far */
    int64_t run_ms;     /* of the run that finished; failing that, of the longest that was seen */
    bool was_restarted; /* it has run more than once */
    bool is_running;
    int64_t since_ms;        /* while it runs; otherwise when it was last seen to wait */
    int64_t stamp_ms;        /* while it runs: the start that the snapshots give, or 0 */
    bool is_granted;         /* it waits, and has been admitted */
    int64_t doomed_until_ms; /* its eviction has been decided, and may be carried out until then */
};

/* created_ms may be 0. */
struct career career_begin(int64_t created_ms, struct interval interval);

/* Each snapshot from then on either shows it or lacks it. */
void career_observe(struct career *career, const struct glimpse *glimpse, struct interval interval);
void career_lose_sight(struct career *career, int64_t now_ms);

#endif
