/* An Explanation as people read it. */
#ifndef BERTH_CLI_EXPLANATION_H
#define BERTH_CLI_EXPLANATION_H

#include "wire/explain.h"

void explanation_print(struct arena *arena, const pb_explanation *explanation);

#endif
