#include "document/members.h"

#include "base/names.h"
#include "base/text.h"

/* Up to here, comparing all pairs of keys is faster than hashing them. */
enum {
    SMALL_MAP = 16
};

const char merge_key[] = "<<";

/* Members, numbered as their keys are. */
struct member_set {
    struct names keys;
    VECTOR(struct value) members;
};

static bool is_small_and_sound(const struct value *map)
{
    if (map->count > SMALL_MAP)
        return false;
    for (uint32_t i = 0; i < map->count; i++) {
        const char *key = map->items[i].key;

        if (key == merge_key)
            return false;
        for (uint32_t j = 0; j < i; j++) {
            if (map->items[j].key[0] == key[0] && text_equal(map->items[j].key, key))
                return false;
        }
    }
    return true;
}

/* Adds the member, unless one has its key already: then returns that one. */
static const struct value *add_member(struct member_set *set, const struct value *member)
{
    bool added;
    const uint32_t number = names_intern(&set->keys, member->key, &added);

    if (!added)
        return &set->members.items[number];
    VECTOR_PUSH(set->keys.arena, &set->members, *member);
    return NULL;
}

static int add_merged(struct member_set *set, const struct source *source,
                      const struct value *merge, struct berth_error *err)
{
    const bool several = merge->kind == VALUE_LIST;

    for (uint32_t i = 0; i < (several ? merge->count : 1); i++) {
        const struct value *map = several ? &merge->items[i] : merge;

        if (map->kind != VALUE_MAP)
            return source_error(source, merge->line, err, "<< takes a map or a list of maps");
        for (uint32_t j = 0; j < map->count; j++)
            add_member(set, &map->items[j]);
    }
    return BERTH_OK;
}

/* A map's own members win over merged ones, and earlier merges over later ones. */
static int gather(struct member_set *set, const struct source *source, const struct value *map,
                  struct berth_error *err)
{
    for (uint32_t i = 0; i < map->count; i++) {
        const struct value *member = &map->items[i];
        const struct value *first = member->key == merge_key ? NULL : add_member(set, member);

        if (first != NULL)
            return source_error(source, member->line, err,
                                "the key \"%.200s\" is also on line %u of the same map",
                                member->key, first->line);
    }
    for (uint32_t i = 0; i < map->count; i++) {
        if (map->items[i].key == merge_key)
            TRY(add_merged(set, source, &map->items[i], err));
    }
    return BERTH_OK;
}

static bool has_merge(const struct value *map)
{
    for (uint32_t i = 0; i < map->count; i++) {
        if (map->items[i].key == merge_key)
            return true;
    }
    return false;
}

int members_resolve(struct arena *arena, struct arena *scratch, const struct source *source,
                    struct value *map, struct berth_error *err)
{
    if (is_small_and_sound(map))
        return BERTH_OK;

    const struct arena_mark mark = arena_mark(scratch);
    struct member_set set = {.keys = {.arena = scratch}};
    TRY(gather(&set, source, map, err));
    if (has_merge(map)) {
        map->count = (uint32_t)set.members.count;
        map->items = arena_copy(arena, set.members.items, map->count * sizeof *map->items);
    }
    arena_rewind(scratch, mark);
    return BERTH_OK;
}
