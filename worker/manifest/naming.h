/* Names for the workloads that have none of their own: those of jobs, and those with a
 * generateName. No name is given twice, and none depends on the order of the input. */
#ifndef BERTH_MANIFEST_NAMING_H
#define BERTH_MANIFEST_NAMING_H

#include "manifest/draft.h"

/* All that it points to must live as long as the draft's index. */
struct nameless {
    pb_workload *workload;
    const char *stem;
    bool numbered; /* STEM1, STEM2 and so on. Otherwise STEM, or STEM-2 if that is taken. */
    const struct problem *origin;
    uint64_t digest; /* set by naming_finish() */
};

void naming_add(struct draft *draft, const struct nameless *nameless);

/* Names them, and enters them in draft->workloads. Their shapes must be complete. */
void naming_finish(struct draft *draft);

/* Enters a workload at once, under that name. Returns its number, or NO_NAME if the name is taken.
 */
uint32_t naming_claim(struct draft *draft, pb_workload *workload, const struct problem *origin,
                      const char *name);

#endif
