#include "engine/shortfall.h"

enum {
    POOLS_IN_A_MESSAGE = 3
};

/* With thousands of shortfalls, text_printf() would take a fifth of a decision's time. */
#define ADD_ALL(out, ...) add_all((out), (const char *const[]){__VA_ARGS__, NULL})

static void add_all(struct text *out, const char *const *strings)
{
    for (; *strings != NULL; strings++)
        text_add(out, *strings);
}

const char *shortfall_limit_words(const pb_shortfall *shortfall)
{
    static const char *const words[] = {
        [PB_ENUM(LIMIT, UNSPECIFIED)] = "limit of ",
        [PB_ENUM(LIMIT, NOMINAL_QUOTA)] = "quota of ",
        [PB_ENUM(LIMIT, BORROWING_LIMIT)] = "borrowing limit of ",
        [PB_ENUM(LIMIT, COHORT_QUOTA)] = "quota of cohort ",
        [PB_ENUM(LIMIT, DESERVED)] = "deserved part of queue ",
        [PB_ENUM(LIMIT, CAPABILITY)] = "ceiling of queue ",
        [PB_ENUM(LIMIT, CLUSTER)] = "all nodes, overcommitted",
        [PB_ENUM(LIMIT, NAMESPACE_QUOTA)] = "ResourceQuota ",
        [PB_ENUM(LIMIT, NODE)] = "node ",
        [PB_ENUM(LIMIT, QUEUE_LIMIT)] = "limit of queue ",
        [PB_ENUM(LIMIT, NON_PREEMPTIBLE_QUOTA)] = "for non-preemptible work, quota of queue ",
        [PB_ENUM(LIMIT, FAIR_SHARE)] = "fair share of queue ",
        [PB_ENUM(LIMIT, FOREST_NODE)] = "quota of ",
    };

    return words[(size_t)shortfall->limit < COUNT_OF(words) ? shortfall->limit : 0];
}

void shortfall_name_pools(struct text *out, char *const *pools, size_t count)
{
    text_printf(out, "pool%s", plural(count));
    for (size_t i = 0; i < count && i < POOLS_IN_A_MESSAGE; i++) {
        const char *joint = i + 1 == count ? " and " : ", ";

        text_printf(out, "%s%s", i == 0 ? " " : joint, pools[i]);
    }
    if (count > POOLS_IN_A_MESSAGE)
        text_printf(out, " and %zu more", count - POOLS_IN_A_MESSAGE);
}

void shortfall_describe(struct text *out, const pb_shortfall *shortfall)
{
    const char *resource = shortfall->resource;

    if (shortfall->need == AMOUNT_MAX) {
        text_printf(out, "needs more %s than any quota can hold", resource);
        return;
    }

    const struct amount_text need = amount_format(resource, shortfall->need);
    const struct amount_text free = amount_format(resource, shortfall->free);
    const char *in = shortfall->flavor[0] != '\0' ? " in " : "";
    ADD_ALL(out, "needs ", need.text, " ", resource, in, shortfall->flavor, ", ", free.text,
            " free");

    const bool may_grow = shortfall->limit == PB_ENUM(LIMIT, DESERVED) ||
                          shortfall->limit == PB_ENUM(LIMIT, FAIR_SHARE);
    if (shortfall->need > shortfall->capacity && !may_grow)
        text_printf(out, " and never more than %s",
                    amount_format(resource, shortfall->capacity).text);
    ADD_ALL(out, " (", shortfall_limit_words(shortfall), shortfall->limit_at);
    if (shortfall->n_held_by_pools > 0) {
        text_add(out, ", in use by ");
        shortfall_name_pools(out, shortfall->held_by_pools, shortfall->n_held_by_pools);
    }
    text_add(out, ")");
}
