#include "manifest/spelling.h"

#include "base/text.h"
#include "manifest/recall.h"

enum {
    LONGEST_WORD = 63,
    SHORT_WORD = 7, /* up to here one slip is believable, and beyond it two */
};

static int folded(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool same_letter(char a, char b)
{
    return folded(a) == folded(b);
}

/* Tries each kind of slip at the first difference. With two at most, that is 16 tries. */
static bool is_within(const char *a, const char *b, uint32_t slips)
{
    for (; *a != '\0' && same_letter(*a, *b); a++)
        b++;
    if (*a == '\0' || *b == '\0')
        return strlen(a) + strlen(b) <= slips;
    if (slips-- == 0)
        return false;
    if (same_letter(a[0], b[1]) && same_letter(a[1], b[0]) && is_within(a + 2, b + 2, slips))
        return true;
    return is_within(a + 1, b + 1, slips) || is_within(a + 1, b, slips) ||
           is_within(a, b + 1, slips);
}

uint32_t spelling_distance(const char *written, const char *meant)
{
    const size_t length = strlen(meant);
    const uint32_t believable = length < 3 ? 0 : length <= SHORT_WORD ? 1 : 2;
    const size_t written_length = strnlen(written, length + believable + 1);

    if (written_length > length + believable || written_length + believable < length)
        return SPELLING_FAR;
    for (uint32_t slips = 0; slips <= believable; slips++) {
        if (is_within(written, meant, slips))
            return slips;
    }
    return SPELLING_FAR;
}

const struct value *spelling_find_slip(const struct value *map, const char *key)
{
    for (uint32_t i = 0; map != NULL && map->kind == VALUE_MAP && i < map->count; i++) {
        const char *written = map->items[i].key;

        if (!text_equal(written, key) && spelling_distance(written, key) != SPELLING_FAR)
            return &map->items[i];
    }
    return NULL;
}

void spelling_warn(struct object *object, const struct value *member, const char *meant)
{
    object_warn_at(object, member, WARN_MISSPELT_FIELD,
                   arena_printf(object->draft->scratch, "is unknown; did you mean %s?", meant));
}

/* The nearest of the words, or NULL if none is near. */
static const char *suggest(struct arena *arena, const char *written, const char *words)
{
    const char *best = NULL;
    uint32_t least = SPELLING_FAR;

    while (*words != '\0') {
        const size_t length = strcspn(words, " ");
        char word[LONGEST_WORD + 1] = {0};

        BERTH_ASSERT(length <= LONGEST_WORD);
        memcpy(word, words, length);

        const uint32_t distance = spelling_distance(written, word);
        if (distance < least) {
            least = distance;
            best = arena_strdup(arena, word);
        }
        words += length + (words[length] == ' ');
    }
    return best;
}

/* Returns whether every key is a word, or is like none where the words are not complete. */
static bool check_keys(struct object *object, const struct value *map, const char *words,
                       bool complete)
{
    bool is_sound = true;

    for (uint32_t i = 0; i < map->count; i++) {
        const struct value *member = &map->items[i];
        if (words_include(words, member->key))
            continue;

        const char *meant = suggest(object->draft->scratch, member->key, words);
        if (meant != NULL)
            spelling_warn(object, member, meant);
        else if (complete)
            object_warn_at(object, member, WARN_UNKNOWN_FIELD, "is unknown");
        is_sound &= meant == NULL && !complete;
    }
    return is_sound;
}

static struct sound_spelling *slot_for(struct recall *recall, struct sound_spelling spelling)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const uint64_t hash = ((uintptr_t)spelling.layout ^ (uintptr_t)spelling.words) * golden_ratio;

    return &recall->spellings[(hash >> 40) % RECALL_SPELLINGS];
}

static void check(struct object *object, const struct value *map, const char *words, bool complete)
{
    if (map == NULL || map->kind != VALUE_MAP)
        return;
    if (map->layout == NULL || object->draft->recall == NULL) {
        check_keys(object, map, words, complete);
        return;
    }

    const struct sound_spelling spelling = {map->layout, words, complete};
    struct sound_spelling *slot = slot_for(object->draft->recall, spelling);
    const bool is_known =
        slot->layout == map->layout && slot->words == words && slot->complete == complete;
    if (!is_known && check_keys(object, map, words, complete))
        *slot = spelling;
}

void spelling_check(struct object *object, const struct value *map, const char *words)
{
    check(object, map, words, true);
}

void spelling_check_some(struct object *object, const struct value *map, const char *words)
{
    check(object, map, words, false);
}
