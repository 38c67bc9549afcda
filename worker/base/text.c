#include "base/text.h"

#include <stdint.h>
#include <stdio.h>

/* Makes room for extra more bytes and a NUL. */
static void reserve(struct text *text, size_t extra)
{
    const size_t needed = text->length + extra + 1;
    if (needed <= text->capacity)
        return;

    const size_t doubled = text->capacity > 0 ? text->capacity * 2 : 128;
    const size_t capacity = needed > doubled ? needed : doubled;
    char *bytes = arena_alloc(text->arena, capacity, 1);
    if (text->length > 0)
        memcpy(bytes, text->bytes, text->length);
    text->bytes = bytes;
    text->capacity = capacity;
}

void text_add_bytes(struct text *text, const void *bytes, size_t length)
{
    reserve(text, length);
    if (length > 0)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    char piece[512]; /* most pieces fit, and are formatted only once */
    va_list first_try;

    va_copy(first_try, arguments);
    const int length = vsnprintf(piece, sizeof piece, format, first_try);
    va_end(first_try);
    BERTH_ASSERT(length >= 0);

    if ((size_t)length < sizeof piece) {
        text_add_bytes(text, piece, (size_t)length);
        return;
    }
    reserve(text, (size_t)length);
    vsnprintf(text->bytes + text->length, (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

char *text_string(struct text *text)
{
    reserve(text, 0);
    text->bytes[text->length] = '\0';
    return text->bytes;
}

/* Decodes one character and returns its size, or 0 if the bytes do not start with one. The C
 * library's decoders depend on the process's locale, which a library may not set. */
static size_t utf8_decode(const char *bytes, size_t length, uint32_t *character)
{
    static const uint32_t smallest_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)bytes[0];

    *character = lead;
    if (lead < 0x80)
        return 1;

    const size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || size > length)
        return 0;
    *character = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (((uint8_t)bytes[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | ((uint8_t)bytes[i] & 0x3F);
    }

    const bool surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character < smallest_of_size[size] || *character > 0x10FFFF || surrogate ? 0 : size;
}

/* Of up to eight bytes: nonzero if one is a NUL or is not ASCII. Subtracting sets a NUL's top bit.
 */
static inline uint64_t odd_bits(const char *bytes, size_t size)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word = ones;

    memcpy(&word, bytes, size);
    return (word | (word - ones)) & ones << 7;
}

/* The last piece overlaps the one before, which saves a loop over single bytes. */
bool is_plain_ascii(const char *bytes, size_t length)
{
    uint64_t odd = 0;

    if (length >= 8) {
        for (size_t at = 0; at + 8 < length; at += 8)
            odd |= odd_bits(bytes + at, 8);
        odd |= odd_bits(bytes + length - 8, 8);
    } else if (length >= 4) {
        odd = odd_bits(bytes, 4) | odd_bits(bytes + length - 4, 4);
    } else {
        for (size_t at = 0; at < length; at++)
            odd |= (signed char)bytes[at] <= 0;
    }
    return odd == 0;
}

size_t utf8_valid_prefix(const char *bytes, size_t length)
{
    size_t at = 0;

    while (at < length) {
        uint32_t character;
        const size_t size = utf8_decode(bytes + at, length - at, &character);

        if (size == 0)
            break;
        at += size;
    }
    return at;
}

static bool is_disturbing(uint32_t character)
{
    const bool control = character < 0x20 || (character >= 0x7F && character <= 0x9F);
    const bool separator_or_direction = (character >= 0x2028 && character <= 0x202E) ||
                                        (character >= 0x2066 && character <= 0x2069);

    return control || separator_or_direction;
}

const char *text_printable(struct arena *arena, const char *string)
{
    const size_t length = strlen(string);
    struct text safe = {.arena = arena};
    size_t copied = 0;

    for (size_t at = 0; at < length;) {
        uint32_t character;
        const size_t size = utf8_decode(string + at, length - at, &character);

        if (size > 0 && !is_disturbing(character)) {
            at += size;
            continue;
        }
        text_add_bytes(&safe, string + copied, at - copied);
        if (size > 1)
            text_printf(&safe, "\\u%04x", character);
        else
            text_printf(&safe, "\\x%02x", (uint8_t)string[at]);
        at += size > 1 ? size : 1;
        copied = at;
    }
    if (copied == 0)
        return string;
    text_add(&safe, string + copied);
    return text_string(&safe);
}

bool words_include(const char *words, const char *word)
{
    const size_t length = strlen(word);

    if (length == 0 || strchr(word, ' ') != NULL)
        return false;
    for (const char *at = words; (at = strstr(at, word)) != NULL; at++) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    }
    return false;
}

const char *text_printable_format(struct arena *arena, const char *format, va_list arguments)
{
    struct text text = {.arena = arena};

    text_vprintf(&text, format, arguments);
    return text_printable(arena, text_string(&text));
}
