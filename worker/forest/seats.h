/* Moving consumers between nodes, for the files of this folder alone. */
#ifndef BERTH_FOREST_SEATS_H
#define BERTH_FOREST_SEATS_H

#include "forest/forest.h"

/* Where a seat was before a move. */
struct seat_move {
    struct seat *seat;
    struct forest_node *node;
    struct seat *successor; /* NULL if it was the last of its list */
};

/* To the end of the node's list; or, with NULL, out of the tree. */
void seat_move(struct forest *forest, struct seat *seat, struct forest_node *node);

/* Whether the consumer, which is not seated at or below the node, fits it. */
bool seat_fits(const struct forest_node *node, const struct consumer *consumer);

/* Passes a seat that is not taken. */
void seat_release(struct forest *forest, struct seat *seat);

/* A seat whose label names no node gets the root for its leaf. Returns whether it has a leaf now,
 * as it has unless the tree is empty. */
bool seat_find_leaf(const struct forest_tree *tree, struct seat *seat);

#endif
