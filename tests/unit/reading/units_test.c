/* Quantities, amounts, times and names. */
#include <inttypes.h>

#include "base/amount.h"
#include "base/names.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "support.h"

READING_SUITE(units);

static struct quantity parsed(const char *text)
{
    struct quantity quantity;

    cr_assert(quantity_parse(text, &quantity), "%s", text);
    return quantity;
}

Test(units, quantities_are_exact_and_round_up)
{
    static const struct {
        const char *text;
        const char *resource;
        int64_t amount;
    } cases[] = {
        {"0", "cpu", 0},
        {"2", "cpu", 2000},
        {"+.5", "cpu", 500},
        {"1.", "cpu", 1000},
        {"1.1", "cpu", 1100},
        {"100u", "cpu", 1},
        {"1n", "cpu", 1},
        {"1001m", "memory", 2},
        {"1.5Gi", "memory", 1610612736},
        {"0.1Ki", "memory", 103},
        {"129e6", "memory", 129000000},
        {"12E-1", "cpu", 1200},
        {"1E", "memory", 1000000000000000000},
        {"7Ei", "memory", (int64_t)7 << 60},
        {"9007199254740993", "memory", 9007199254740993},
        {"1.0000000000000000000000000000000000000000001", "memory", 2},
        {"0.00000000000000000086736173798840354720596224069595336914062500Ei", "memory", 1},
        {"1e-999999999999999999999", "memory", 1},
        {"0e999999999999999999999", "memory", 0},
        {"8Ei", "memory", AMOUNT_MAX},
        {"1E", "cpu", AMOUNT_MAX},
        {"1e999999999999999999999", "memory", AMOUNT_MAX},
        {"-1.5", "cpu", -1500},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const int64_t amount = quantity_to_amount(parsed(cases[i].text), cases[i].resource);

        cr_expect_eq(amount, cases[i].amount, "%s gave %" PRId64, cases[i].text, amount);
    }
}

Test(units, other_text_is_no_quantity)
{
    static const char *const cases[] = {"",    ".",   "Gi",  "1GB",   "1gi",  "1K",    "1 Gi", "1e",
                                        "1e+", "--1", "1,5", "1.2.3", "0x10", "1e3Ki", "1e1.5"};
    struct quantity quantity;

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_not(quantity_parse(cases[i], &quantity), "%s", cases[i]);
}

Test(units, quantities_add_before_they_round_and_never_wrap)
{
    cr_assert_eq(quantity_to_amount(quantity_add(parsed("500u"), parsed("500u")), "cpu"), 1);
    cr_assert_eq(quantity_to_amount(quantity_add(parsed("7Ei"), parsed("7Ei")), "x"), AMOUNT_MAX);
}

Test(units, a_quantity_becomes_the_nearest_double)
{
    cr_assert_eq(quantity_to_double(parsed("100m")), 0.1);
    cr_assert_eq(quantity_to_double(parsed("2999m")), 2.999);
    cr_assert_eq(quantity_to_double(parsed("9007199254.740993001")), 9007199254.740993001);
}

Test(units, amounts_saturate)
{
    cr_assert_eq(amount_add(2, -3), -1);
    cr_assert_eq(amount_add(AMOUNT_MAX, 1), AMOUNT_MAX);
    cr_assert_eq(amount_add(-AMOUNT_MAX, -2), -AMOUNT_MAX);
    cr_assert_eq(amount_multiply(6, 7), 42);
    cr_assert_eq(amount_multiply((int64_t)1 << 32, (int64_t)1 << 32), AMOUNT_MAX);
}

Test(units, amounts_are_shown_as_people_write_them)
{
    static const struct {
        const char *resource;
        int64_t amount;
        const char *text;
    } cases[] = {
        {"cpu", 0, "0"},           {"cpu", 1500, "1.5"},
        {"cpu", 10000, "10"},      {"memory", (int64_t)36 << 30, "36Gi"},
        {"memory", 2000000, "2M"}, {"nvidia.com/gpu", 1024, "1024"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct amount_text formatted = amount_format(cases[i].resource, cases[i].amount);

        cr_expect_str_eq(formatted.text, cases[i].text);
    }
}

Test(units, a_shown_amount_reads_back_the_same)
{
    uint64_t seed = 1;

    for (int i = 0; i < 5000; i++) {
        const char *resource = i % 2 == 0 ? "cpu" : "memory";
        const int64_t digits = random_below(&seed, 1000000);
        const int64_t amount = digits << random_below(&seed, 44);
        const struct amount_text formatted = amount_format(resource, amount);

        cr_assert_eq(quantity_to_amount(parsed(formatted.text), resource), amount, "%s",
                     formatted.text);
    }
}

Test(units, times_are_read_in_any_spelling)
{
    static const char *const cases[][2] = {
        {"2026-01-02T03:04:05Z", "2026-01-02T03:04:05.000Z"},
        {"2026-01-02t03:04:05.6z", "2026-01-02T03:04:05.600Z"},
        {"2026-01-02 03:04:05.123999999+05:30", "2026-01-01T21:34:05.123Z"},
        {"2024-02-29T23:30:00-01:00", "2024-03-01T00:30:00.000Z"},
        {"1969-12-31T23:59:59.250Z", "1969-12-31T23:59:59.250Z"},
    };
    int64_t ms;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(timestamp_parse(cases[i][0], &ms), "%s", cases[i][0]);

        const struct timestamp_text formatted = timestamp_format(ms);
        cr_expect_str_eq(formatted.text, cases[i][1]);
    }
    cr_assert(timestamp_parse("2001-09-09T01:46:40Z", &ms));
    cr_assert_eq(ms, 1000000000000);
}

Test(units, other_text_is_no_time)
{
    static const char *const cases[] = {"",
                                        "2026-01-02",
                                        "2026-01-02T03:04:05",
                                        "2026-02-29T00:00:00Z",
                                        "2026-00-10T00:00:00Z",
                                        "2026-01-02T24:00:00Z",
                                        "2026-01-02T03:04:05.Z",
                                        "2026-01-02T03:04:05Z "};
    int64_t ms;

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_not(timestamp_parse(cases[i], &ms), "%s", cases[i]);
}

Test(units, an_odd_byte_is_found_at_any_place)
{
    for (size_t length = 1; length < 40; length++) {
        char bytes[40];

        memset(bytes, 1, sizeof bytes);
        bytes[length] = '\0';
        cr_assert(is_plain_ascii(bytes, length));
        for (size_t at = 0; at < length; at++) {
            bytes[at] = '\0';
            cr_assert_not(is_plain_ascii(bytes, length));
            bytes[at] = '\x80';
            cr_assert_not(is_plain_ascii(bytes, length));
            bytes[at] = '\x7F';
        }
    }
}

/* They share long beginnings, and many differ only in the NULs at their ends. */
Test(units, names_are_ranked_in_byte_order)
{
    struct names names = {.arena = &test_arena};
    unsigned seed = 1;

    while (names.list.count < 5000) {
        const size_t start = (size_t[]){0, 13, 290}[rand_r(&seed) % 3];
        const size_t length = start + (size_t)rand_r(&seed) % 12;
        char bytes[310] = {0};

        for (size_t at = start; at < length; at++)
            bytes[at] = "\0a\xFF"[rand_r(&seed) % 3];
        names_intern_bytes(&names, bytes, length, NULL);
    }

    const uint32_t *ranks = names_rank(&names, &test_arena);
    const struct name **sorted = ARENA_ARRAY(&test_arena, const struct name *, names.list.count);
    for (size_t i = 0; i < names.list.count; i++)
        sorted[ranks[i]] = &names.list.items[i];
    for (size_t i = 1; i < names.list.count; i++) {
        const struct name *a = sorted[i - 1];
        const struct name *b = sorted[i];
        const int order = memcmp(a->bytes, b->bytes, a->length < b->length ? a->length : b->length);

        cr_assert(order < 0 || (order == 0 && a->length < b->length), "at rank %zu", i);
    }
}
