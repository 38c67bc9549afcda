/* The outcome of a trial, where counting is enough to know it. A hunt plays a trial for every
 * victim of every prefix, and each costs as much as the prefix and all that is kept. Nearly all of
 * them are foregone: too little would be free; or a gang of like pods would take every free GPU,
 * and leave none for a victim to come back to. A forecast never differs from the trial. */
#ifndef BERTH_ENGINE_SCENARIO_FORECAST_H
#define BERTH_ENGINE_SCENARIO_FORECAST_H

#include "engine/scenario/hunt.h"

enum outlook {
    OUTLOOK_UNKNOWN,
    OUTLOOK_NO_FIT,
    OUTLOOK_ALL_EVICTED, /* the prefix fits, and no victim is spared or moved */
};

/* In the outer scratch arena, with an empty prefix and nothing kept. */
struct forecast *forecast_create(struct hunt *hunt);

/* Whether the whole step could fit if every candidate were evicted. Ask it before all else. */
bool forecast_has_hope(struct forecast *forecast);

/* The hunt tells it of each pod that joins the prefix, and of each chunk that is kept. */
void forecast_lengthen(struct forecast *forecast, const struct pod *pod);
void forecast_keep(struct forecast *forecast, const struct chunk *chunk);
void forecast_forget_kept(struct forecast *forecast);

/* The quickest test: whether the kept chunks and that many more GPUs are too few. */
bool forecast_lacks_gpus(const struct forecast *forecast, double more_gpus);

/* With OUTLOOK_ALL_EVICTED, *losses is set, in the scratch arena. */
enum outlook forecast_trial(struct forecast *forecast, const struct chunk_list *extra,
                            struct loss_list *losses);

#endif
