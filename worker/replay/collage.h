/* A Snapshot that is put together from objects of others, whose indexes are translated.
 *
 * Two objects are *namesakes* if no snapshot may have both: they are of one kind and have one name.
 * Shapes and label sets have no names, and are namesakes if they are equal. An object never moves,
 * so an index into a collage holds for good. All snapshots here must be valid. */
#ifndef BERTH_REPLAY_COLLAGE_H
#define BERTH_REPLAY_COLLAGE_H

#include <stdbool.h>

#include "base/names.h"
#include "wire/indexes.h"

struct collage;
struct collage_source;

/* It starts as `ground`, whose objects it shares and never changes. */
struct collage *collage_create(struct arena *arena, const pb_snapshot *ground);

/* As it stands. Its tables are the collage's own, so it is good until the collage changes. */
pb_snapshot *collage_snapshot(const struct collage *collage);

/* A snapshot to take objects from. They are copied, with all that they refer to and the collage
 * lacks, so neither it nor scratch need outlast the calls below. */
struct collage_source *collage_open(struct collage *collage, struct arena *scratch,
                                    const pb_snapshot *snapshot);

/* These take an index into the source's table. One that they return is into the collage's. */

/* NO_NAME if the object has no namesake. */
uint32_t collage_find(struct collage_source *source, enum snapshot_table table, uint32_t index);

/* Whether its namesake says just the same. */
bool collage_has_equal(struct collage_source *source, enum snapshot_table table, uint32_t index);

/* Adds the object, unless it has a namesake. One that is `missing` gives way to one that is not. */
uint32_t collage_mention(struct collage_source *source, enum snapshot_table table, uint32_t index);

/* Adds the object, in the place of any namesake. */
uint32_t collage_put(struct collage_source *source, enum snapshot_table table, uint32_t index);

/* A copy of an object that has the source's indexes, with the collage's. It is not added. */
void *collage_translate(struct collage_source *source, enum snapshot_table table,
                        const ProtobufCMessage *object);

/* Whether the object is only a place for something that others name. */
bool object_is_missing(enum snapshot_table table, const void *object);

#endif
