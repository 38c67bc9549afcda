/* The rules for a map's keys: none comes twice, and YAML's `<<` brings in other maps' members. */
#ifndef BERTH_DOCUMENT_MEMBERS_H
#define BERTH_DOCUMENT_MEMBERS_H

#include "document/source.h"
#include "document/value.h"

/* The key of a member that is to be merged. It is known by its address: a quoted "<<" is not it. */
extern const char merge_key[];

/* Refuses a repeated key, and replaces each merge by what it adds. The map lives in arena. */
int members_resolve(struct arena *arena, struct arena *scratch, const struct source *source,
                    struct value *map, struct berth_error *err);

#endif
