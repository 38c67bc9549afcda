#include "document/builder.h"

#include "base/text.h"
#include "document/members.h"

#define REFUSE(builder, line, ...) \
    source_error((builder)->source, line, (builder)->err, __VA_ARGS__)

/* Keeps what is seldom needed out of the functions that run for every value. */
#define RARE __attribute__((noinline))

static bool awaits_key(const struct frame *frame)
{
    return frame != NULL && frame->kind == VALUE_MAP && frame->key == NULL;
}

/* Whether a value would simply be its next item. */
static bool awaits_item(const struct frame *frame)
{
    return frame != NULL && !frame->holds_objects && !awaits_key(frame);
}

/* Limits */

static int check_depth(struct builder *builder, uint32_t line, uint32_t height)
{
    if (builder->depth + height > LIMIT_DEPTH)
        return REFUSE(builder, line, "nested deeper than the limit of %d levels", LIMIT_DEPTH);
    return BERTH_OK;
}

static int count_values(struct builder *builder, uint32_t line, size_t count)
{
    builder->object_values += count;
    if (builder->object_values > LIMIT_OBJECT_VALUES && !builder->any_object_size)
        return REFUSE(builder, line,
                      "an object has more than the limit of %d values, with aliases expanded",
                      LIMIT_OBJECT_VALUES);
    return BERTH_OK;
}

static int count_bytes(struct builder *builder, uint32_t line, size_t size)
{
    /* Of the last window that was counted, all may belong to the next object. */
    builder->object_size += size;
    if (builder->object_size > MIB(LIMIT_OBJECT_MIB) + SOURCE_WINDOW && !builder->any_object_size)
        return REFUSE(builder, line,
                      "an object is larger than the limit of %d MiB, with aliases expanded",
                      LIMIT_OBJECT_MIB);
    return BERTH_OK;
}

int builder_refill(struct builder *builder)
{
    struct source *source = builder->source;

    TRY(source_fill(source, builder->err));
    return count_bytes(builder, source->line, (size_t)(source->end - source->at));
}

static int keep(struct builder *builder, const struct value *value, struct packed *packed)
{
    *packed = value_pack(builder->kept, value);
    if (builder->kept->held > MIB(builder->limits->kept_mib))
        return REFUSE(builder, value->line,
                      "anchors, and items that come before their list's kind, take more than the "
                      "limit of %d MiB",
                      builder->limits->kept_mib);
    return BERTH_OK;
}

/* Making an item where the relay can pass it on without a copy */

static void borrow_trees(struct builder *builder)
{
    builder->own_trees = builder->trees;
    builder->trees = relay_lend(builder->relay);
}

static void return_trees(struct builder *builder)
{
    relay_reclaim(builder->relay);
    builder->trees = builder->own_trees;
    builder->own_trees = NULL;
}

/* For an item that turns out to have `items` of its own, which are sent before it. */
static void move_to_own_trees(struct builder *builder, struct frame *item)
{
    for (size_t i = item->first; i < builder->pending.count; i++)
        builder->pending.items[i] = value_copy(builder->own_trees, &builder->pending.items[i]);
    item->key = "items";
    item->layout = NULL;
    return_trees(builder);
}

/* Handing objects over */

static bool is_typed(const struct value *object)
{
    return value_get(object, "kind") != NULL && value_get(object, "apiVersion") != NULL;
}

/* Lists are still in the tree if they have an anchor or came from one. */
static int visit(struct builder *builder, const struct value *object, const struct value *list)
{
    if (object->kind == VALUE_NULL)
        return BERTH_OK;

    const bool bare = object->kind == VALUE_LIST;
    struct value *items = (struct value *)(bare ? object : value_get(object, "items"));
    if (items != NULL && items->kind == VALUE_LIST) {
        for (uint32_t i = 0; i < items->count; i++)
            TRY(visit(builder, &items->items[i], bare ? NULL : object));
        items->count = 0;
    }
    return bare ? BERTH_OK : builder->visit(builder->context, object, list, builder->err);
}

static int visit_postponed(struct builder *builder, struct frame *frame, const struct value *list)
{
    VECTOR_EACH (packed, &frame->postponed) {
        const struct arena_mark mark = arena_mark(builder->trees);
        const struct value item = value_unpack(builder->trees, packed);

        TRY(visit(builder, &item, list));
        arena_rewind(builder->trees, mark);
    }
    return BERTH_OK;
}

static int visit_or_postpone(struct builder *builder, struct frame *items, const struct value *item)
{
    if (items->is_object) /* and so no object's `items` */
        return visit(builder, item, NULL);

    struct frame *owner = items - 1;
    struct value list = {.kind = owner->kind, .line = owner->line};
    list.count = (uint32_t)(items->first - owner->first);
    list.items = list.count > 0 ? &builder->pending.items[owner->first] : NULL;
    if (is_typed(item) || is_typed(&list))
        return visit(builder, item, &list);

    struct packed packed;
    TRY(keep(builder, item, &packed));
    VECTOR_PUSH(builder->kept, &owner->postponed, packed);
    return BERTH_OK;
}

static int end_item(struct builder *builder, struct frame *items, const struct value *item)
{
    TRY(visit_or_postpone(builder, items, item));
    if (builder->own_trees != NULL)
        return_trees(builder);
    arena_rewind(builder->trees, items->mark);
    builder->object_values = items->values;
    builder->object_size = 0;
    return BERTH_OK;
}

static int end_document(struct builder *builder, const struct value *document)
{
    memset(&builder->anchor_names, 0, sizeof builder->anchor_names);
    memset(&builder->anchors, 0, sizeof builder->anchors);
    if (builder->visit == NULL) {
        VECTOR_PUSH(builder->work, &builder->pending, *document);
        return BERTH_OK;
    }

    TRY(visit(builder, document, NULL));
    arena_rewind(builder->trees, (struct arena_mark){0});
    arena_rewind(builder->kept, (struct arena_mark){0});
    builder->object_values = 0;
    builder->object_size = 0;
    return BERTH_OK;
}

/* Building */

static uint32_t declare_anchor(struct builder *builder, const char *name)
{
    if (name == NULL)
        return NO_NAME;

    builder->anchor_names.arena = builder->kept;
    const uint32_t anchor = names_intern(&builder->anchor_names, name, NULL);
    if (anchor == builder->anchors.count)
        VECTOR_PUSH(builder->kept, &builder->anchors, (struct packed){0});
    builder->anchors.items[anchor].bytes = NULL;
    return anchor;
}

static int take_as_key(struct builder *builder, struct frame *map, const struct value *key)
{
    if (key->kind != VALUE_SCALAR)
        return REFUSE(builder, key->line,
                      "a key must be a string; is this a template that has not been rendered?");
    map->key = !key->quoted && text_equal(key->text, merge_key) ? merge_key : key->text;
    map->key_line = key->line;
    map->key_is_mended = key->mended;
    map->layout = NULL;
    return BERTH_OK;
}

/* Returns whether the map still has a layout with this key, which then need not be copied. */
static inline bool take_as_known_key(struct builder *builder, struct frame *map, uint32_t line,
                                     const char *bytes, size_t length)
{
    map->layout = layout_extend(builder->layouts, map->layout, bytes, length);
    if (map->layout == NULL)
        return false;
    map->key = map->layout->last_key;
    map->key_line = line;
    map->key_is_mended = false;
    return true;
}

/* The frame's next item, to be filled in where it lies. Most values take this way: to make one
 * field by field and then copy it would stall the processor. */
static inline struct value *new_item(struct builder *builder, struct frame *frame, uint32_t line)
{
    const bool is_member = frame->kind == VALUE_MAP;

    VECTOR_PUSH(builder->work, &builder->pending, (struct value){0});

    struct value *item = &builder->pending.items[builder->pending.count - 1];
    item->key = frame->key;
    item->line = is_member ? frame->key_line : line;
    item->mended = is_member && frame->key_is_mended;
    frame->key = NULL;
    return item;
}

/* Gives a finished value to whatever holds it. */
RARE static int place(struct builder *builder, struct value *value, uint32_t anchor)
{
    struct frame *frame = builder->top;

    if (anchor != NO_NAME)
        TRY(keep(builder, value, &builder->anchors.items[anchor]));
    if (frame == NULL)
        return end_document(builder, value);
    if (frame->holds_objects)
        return end_item(builder, frame, value);
    if (awaits_key(frame))
        return take_as_key(builder, frame, value);

    struct value *item = new_item(builder, frame, value->line);
    value->key = item->key;
    value->line = item->line;
    value->mended |= item->mended;
    *item = *value;
    return BERTH_OK;
}

/* A NUL in a field that nobody reads, such as a container's last words, must not spoil a file. */
RARE static const char *mend(struct arena *arena, const char *bytes, size_t length, bool *mended)
{
    struct text text = {.arena = arena};

    for (size_t at = 0, valid = 0; at < length;) {
        if (valid <= at)
            valid = at + utf8_valid_prefix(bytes + at, length - at);

        const size_t sound = strnlen(bytes + at, valid - at);
        text_add_bytes(&text, bytes + at, sound);
        at += sound;
        if (at < length) {
            text_add(&text, "\xEF\xBF\xBD");
            *mended = true;
            at++;
        }
    }
    return text_string(&text);
}

static inline void set_scalar(struct arena *arena, struct value *value, const struct scalar *scalar)
{
    value->kind = VALUE_SCALAR;
    value->quoted = scalar->quoted;
    value->text = is_plain_ascii(scalar->bytes, scalar->length)
                      ? arena_strndup(arena, scalar->bytes, scalar->length)
                      : mend(arena, scalar->bytes, scalar->length, &value->mended);
}

RARE static int place_scalar(struct builder *builder, uint32_t line, const struct scalar *scalar,
                             const char *anchor)
{
    const bool is_key = awaits_key(builder->top);
    struct value value = {.kind = VALUE_NULL, .line = line};

    if (!is_key)
        TRY(count_values(builder, line, 1));
    if (is_key || !scalar->null)
        set_scalar(builder->trees, &value, scalar);
    return place(builder, &value, declare_anchor(builder, anchor));
}

int builder_key(struct builder *builder, uint32_t line, const char *bytes, size_t length)
{
    if (take_as_known_key(builder, builder->top, line, bytes, length))
        return BERTH_OK;
    return place_scalar(builder, line, &(struct scalar){bytes, length, .quoted = true}, NULL);
}

int builder_scalar(struct builder *builder, uint32_t line, const struct scalar *scalar,
                   const char *anchor)
{
    struct frame *frame = builder->top;

    if (anchor == NULL && awaits_item(frame) && !scalar->null) {
        TRY(count_values(builder, line, 1));
        set_scalar(builder->trees, new_item(builder, frame, line), scalar);
        return BERTH_OK;
    }
    if (anchor == NULL && awaits_key(frame) &&
        take_as_known_key(builder, frame, line, scalar->bytes, scalar->length))
        return BERTH_OK;
    return place_scalar(builder, line, scalar, anchor);
}

int builder_alias(struct builder *builder, uint32_t line, const char *anchor)
{
    const uint32_t number = names_find(&builder->anchor_names, anchor);
    if (number == NO_NAME)
        return REFUSE(builder, line, "the alias *%.200s has no anchor before it in its document",
                      anchor);

    const struct packed *packed = &builder->anchors.items[number];
    if (packed->bytes == NULL)
        return REFUSE(builder, line, "the alias *%.200s is inside its own anchor", anchor);
    builder->aliased_size += packed->size;
    if (builder->aliased_size > MIB(builder->limits->aliased_mib))
        return REFUSE(builder, line, "aliases expand to more than the limit of %d MiB",
                      builder->limits->aliased_mib);
    TRY(check_depth(builder, line, packed->height));
    TRY(count_values(builder, line, packed->values));
    TRY(count_bytes(builder, line, packed->size));

    struct value value = value_unpack(builder->trees, packed);
    value.line = line;
    return place(builder, &value, NO_NAME);
}

static struct layout *first_layout(struct builder *builder, const struct frame *parent,
                                   enum value_kind kind)
{
    if (builder->layouts == NULL)
        return NULL;

    struct layout *outer = parent != NULL ? parent->layout : &builder->layouts->document;
    return kind == VALUE_MAP ? layout_inner(builder->layouts, outer) : outer;
}

RARE static void look_for_objects(struct builder *builder, struct frame *frame,
                                  struct frame *parent)
{
    frame->is_object = parent == NULL || parent->holds_objects;
    if (frame->kind == VALUE_LIST &&
        (frame->is_object || (parent->key != NULL && text_equal(parent->key, "items")))) {
        if (parent != NULL && builder->own_trees != NULL)
            move_to_own_trees(builder, parent);
        frame->holds_objects = true;
        frame->mark = arena_mark(builder->trees);
        frame->values = builder->object_values;
    } else if (builder->relay != NULL && frame->is_object && parent != NULL) {
        borrow_trees(builder);
    }
}

int builder_begin(struct builder *builder, uint32_t line, enum value_kind kind, const char *anchor)
{
    TRY(check_depth(builder, line, 1));
    TRY(count_values(builder, line, 1));

    struct frame *parent = builder->top;
    struct frame *frame = builder->top = &builder->frames[builder->depth++];
    frame->kind = kind;
    frame->line = line;
    frame->first = builder->pending.count;
    frame->anchor = declare_anchor(builder, anchor);
    frame->layout = first_layout(builder, parent, kind);
    frame->key = NULL;
    frame->is_object = frame->holds_objects = false;
    memset(&frame->postponed, 0, sizeof frame->postponed);
    /* An alias may ask for all of what has an anchor. */
    if (builder->visit != NULL &&
        (parent == NULL || (anchor == NULL && (parent->holds_objects || parent->is_object))))
        look_for_objects(builder, frame, parent);
    return BERTH_OK;
}

static bool has_unchecked_keys(const struct frame *frame)
{
    return frame->kind == VALUE_MAP && frame->layout == NULL;
}

static inline void set_items(struct value *value, const struct frame *frame, struct value *items,
                             uint32_t count)
{
    value->kind = frame->kind;
    value->items = items;
    value->count = count;
    value->layout = frame->kind == VALUE_MAP ? frame->layout : NULL;
}

RARE static int place_items(struct builder *builder, struct frame *frame, struct value *items,
                            uint32_t count)
{
    struct value value = {.line = frame->line};

    set_items(&value, frame, items, count);
    if (has_unchecked_keys(frame))
        TRY(members_resolve(builder->trees, builder->work, builder->source, &value, builder->err));
    TRY(visit_postponed(builder, frame, &value));
    return place(builder, &value, frame->anchor);
}

int builder_end(struct builder *builder)
{
    struct frame *frame = builder->top;
    const uint32_t count = (uint32_t)(builder->pending.count - frame->first);
    struct value *items = value_copy_items(
        builder->trees, count > 0 ? &builder->pending.items[frame->first] : NULL, count);

    builder->top = --builder->depth > 0 ? frame - 1 : NULL;
    builder->pending.count = frame->first;
    if (!awaits_item(builder->top) || frame->anchor != NO_NAME || has_unchecked_keys(frame))
        return place_items(builder, frame, items, count);
    set_items(new_item(builder, builder->top, frame->line), frame, items, count);
    return BERTH_OK;
}
