/* Makes trees of a parser's events, within the limits, and hands them over object by object. */
#ifndef BERTH_DOCUMENT_BUILDER_H
#define BERTH_DOCUMENT_BUILDER_H

#include "base/names.h"
#include "document/document.h"
#include "document/layouts.h"
#include "document/limits.h"
#include "document/packed.h"
#include "document/relay.h"
#include "document/source.h"

/* A list or map that has begun and not ended. */
struct frame {
    enum value_kind kind;
    uint32_t line;
    size_t first;          /* where its items begin in builder.pending */
    uint32_t anchor;       /* or NO_NAME */
    struct layout *layout; /* of a map's keys so far; in a list, that of the map around it */

    /* In a map: the member whose value is awaited, or NULL. */
    const char *key;
    uint32_t key_line;
    bool key_is_mended;

    bool is_object;
    VECTOR(struct packed) postponed; /* its items that wait for its kind */

    bool holds_objects; /* a list whose elements are visited and dropped, back to: */
    struct arena_mark mark;
    size_t values;
};

struct builder {
    /* Set by the owner; the rest starts zeroed. */
    struct source *source;
    const struct limits *limits;
    struct arena *guarded;   /* whose guard serves the others */
    struct arena *trees;     /* the values */
    struct arena *kept;      /* what lasts as long as its document */
    struct arena *work;      /* what lasts as long as the builder */
    struct arena *parser;    /* what lasts as long as one JSON parser */
    document_visitor *visit; /* NULL: documents are left whole in `pending`, and nothing is freed */
    void *context;
    struct layouts *layouts; /* NULL: no map gets one */
    /* If set, it is the visitor, and lends `trees` for each item of a list. Not for YAML, whose
     * aliases point into `kept`. */
    struct relay *relay;
    bool any_object_size;
    struct berth_error *err;

    struct arena *own_trees; /* while `trees` is a lent arena; else NULL */
    struct frame frames[LIMIT_DEPTH];
    uint32_t depth;
    struct frame *top;            /* the last of them, or NULL */
    VECTOR(struct value) pending; /* the finished items of all frames */
    struct names anchor_names;
    VECTOR(struct packed) anchors; /* by name; without bytes until the anchored value has ended */
    size_t object_values;
    uint64_t object_size;
    uint64_t aliased_size;
};

struct scalar {
    const char *bytes;
    size_t length;
    bool quoted;
    bool null; /* unless it is a key */
};

/* The events. In a map, keys and values take turns; builder_key() is a quicker way to give a quoted
 * scalar that is known to be a key. anchor is NULL where there is none. */
int builder_scalar(struct builder *builder, uint32_t line, const struct scalar *scalar,
                   const char *anchor);
int builder_key(struct builder *builder, uint32_t line, const char *bytes, size_t length);
int builder_alias(struct builder *builder, uint32_t line, const char *anchor);
int builder_begin(struct builder *builder, uint32_t line, enum value_kind kind, const char *anchor);
int builder_end(struct builder *builder);

/* source_fill() for a parser that has used up the window. Parsers hold a whole token in memory, so
 * the size of an object is checked here, and not when an event comes. */
int builder_refill(struct builder *builder);

/* The parsers: one JSON value, or all the rest of the source as YAML. */
int json_events_read(struct builder *builder);
int yaml_events_read(struct builder *builder);

/* Whether the window starts with a JSON value, or with as much of one as it holds. */
bool json_events_recognize(struct builder *builder);

#endif
