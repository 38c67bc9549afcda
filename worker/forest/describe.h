/* The forest in messages and in words. What these return points into the forest's nodes. */
#ifndef BERTH_FOREST_DESCRIBE_H
#define BERTH_FOREST_DESCRIBE_H

#include "forest/forest.h"
#include "wire/explain.h"

/* One for each tree in which the consumer is seated. */
pb_seat **forest_describe_seats(const struct forest *forest, const struct consumer *consumer,
                                size_t *count);

/* One for each resource in which the request does not fit the node. */
pb_shortfall **forest_describe_shortfalls(struct arena *arena, const struct forest_node *node,
                                          const struct consumer *request, size_t *count);

/* "it does not fit gold: 4 of 8 cpu free, and it needs 6" */
const char *forest_describe_lack(struct arena *arena, const struct forest_node *node,
                                 const struct consumer *request);

/* Of what forest_find_stray() has found: "the tree t has no node "x"". */
char *forest_describe_stray(const struct forest *forest, const struct seat *seat);

/* Tree by tree; a node is followed by all that is below it. waiting, which may be NULL, has the
 * requests that count as pending. */
pb_queue_state **forest_describe_nodes(const struct forest *forest,
                                       const struct consumer_list *waiting, size_t *count);

#endif
