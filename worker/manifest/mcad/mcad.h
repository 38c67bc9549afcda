/* MCAD's objects. docs/mcad.md has the rules. */
#ifndef BERTH_MANIFEST_MCAD_MCAD_H
#define BERTH_MANIFEST_MCAD_MCAD_H

#include "manifest/object.h"

void mcad_read_subtree(struct object *object);
void mcad_read_wrapper(struct object *object);

/* Reports the nodes that dangle; and, for a check, the AppWrappers whose labels name no leaf. */
void mcad_finish_trees(struct draft *draft);

#endif
