/* Keys and entries of a system's own file that loading passes over. */
#include "base/text.h"
#include "check/review.h"
#include "engine/catalog.h"
#include "manifest/spelling.h"

static uint32_t count_of(const struct value *collection)
{
    return collection != NULL ? collection->count : 0;
}

static void report_key(const struct review *review, const char *object, const struct value *member,
                       const char *meant)
{
    struct finding finding = {.line = member->line, .object = object, .field = member->key};

    finding.is_warning = meant == NULL;
    finding.code = meant == NULL ? "UnknownField" : "MisspeltField";
    if (meant != NULL)
        review_report(review, finding, "is unknown; did you mean %s?", meant);
    else
        review_report(review, finding, "is unknown, and has no effect");
}

/* keys ends with NULL. */
static void review_map(const struct review *review, const char *object, const struct value *map,
                       const char *const *keys)
{
    for (uint32_t i = 0; i < count_of(map); i++) {
        struct guess guess = {.written = map->items[i].key};

        for (const char *const *key = keys; *key != NULL; key++)
            guess_offer(&guess, *key);
        if (guess.meant == NULL || !text_equal(guess.meant, guess.written))
            report_key(review, object, &map->items[i], guess.meant);
    }
}

static const char *guess_plugin_key(const struct review *review, const char *written)
{
    struct guess guess = {.written = written};

    guess_offer(&guess, "name");
    guess_offer(&guess, "arguments");
    if (!text_equal(review->policy->dialect, "volcano"))
        return guess.meant;
    for (enum plugin_switch which = SWITCH_FIRST; which < SWITCH_COUNT; which++)
        guess_offer(&guess, switch_name(which));
    return guess.meant;
}

/* Volcano once had `disableJobOrder` and its like, and some guides still show them. */
static const char *guess_opposite(const struct review *review, const char *written)
{
    if (!text_starts_with(written, "disable"))
        return NULL;
    return guess_plugin_key(review,
                            arena_printf(review->arena, "enable%s", written + strlen("disable")));
}

static void review_plugin_key(const struct review *review, const char *plugin,
                              const struct value *member)
{
    const char *meant = guess_plugin_key(review, member->key);
    const char *opposite = guess_opposite(review, member->key);
    struct finding finding = {
        .line = member->line,
        .object = arena_printf(review->arena, "plugin %s", plugin),
        .field = member->key,
    };
    struct description description = {0};

    if (meant != NULL && text_equal(meant, member->key))
        return;
    catalog_describe(review->policy->dialect, ENTRY_PLUGIN, plugin, &description);
    if (parameter_find(description.parameters, member->key) != NULL) {
        finding.code = "MisplacedField";
        review_report(review, finding, "belongs under arguments");
    } else if (opposite != NULL) {
        finding.code = "UnknownField";
        finding.is_warning = true;
        review_report(review, finding, "is unknown, and has no effect; the switch is %s", opposite);
    } else {
        report_key(review, finding.object, member, meant);
    }
}

/* NULL, after a finding, if the entry has none. */
static const char *name_of(const struct review *review, const char *list, const struct value *entry)
{
    const struct value *name = value_get(entry, "name");

    if (!value_is_empty(name))
        return name->text;
    review_report(review,
                  (struct finding){.code = "MissingName", .line = entry->line, .field = list},
                  "an entry without a name has no effect");
    return NULL;
}

static void review_plugins(const struct review *review, const struct value *plugins)
{
    for (uint32_t i = 0; i < count_of(plugins); i++) {
        const struct value *entry = &plugins->items[i];
        const char *name = name_of(review, "plugins", entry);

        for (uint32_t k = 0; name != NULL && k < entry->count; k++)
            review_plugin_key(review, name, &entry->items[k]);
    }
}

static void review_tier_keys(const struct review *review)
{
    const struct value *tiers = value_get(review->policy->document, "tiers");

    for (uint32_t i = 0; i < count_of(tiers); i++) {
        review_map(review, arena_printf(review->arena, "tier %u", i + 1), &tiers->items[i],
                   (const char *const[]){"plugins", NULL});
        review_plugins(review, value_get(&tiers->items[i], "plugins"));
    }
}

static void report_unlisted(const struct review *review, const char *name, struct finding finding)
{
    struct guess guess = {.written = name};

    VECTOR_EACH (action, &review->policy->actions)
        guess_offer(&guess, action->name);
    finding.code = "UnlistedAction";
    finding.is_warning = guess.meant == NULL;
    review_report(
        review, finding, "is not among the actions, so this entry has no effect%s",
        guess.meant != NULL ? arena_printf(review->arena, "; did you mean %s?", guess.meant) : "");
}

static void review_configurations(const struct review *review, const struct value *list)
{
    struct names seen = {.arena = review->arena};

    for (uint32_t i = 0; i < count_of(list); i++) {
        const struct value *entry = &list->items[i];
        const char *name = name_of(review, "configurations", entry);
        if (name == NULL)
            continue;

        struct finding finding = {
            .line = entry->line,
            .object = arena_printf(review->arena, "action %s", name),
        };
        bool is_new;
        names_intern(&seen, name, &is_new);
        review_map(review, finding.object, entry, (const char *const[]){"name", "arguments", NULL});
        if (!policy_lists_action(review->policy, name)) {
            report_unlisted(review, name, finding);
        } else if (!is_new) {
            finding.code = "RepeatedConfiguration";
            review_report(review, finding, "only its first entry in configurations counts");
        }
    }
}

void review_volcano_keys(const struct review *review)
{
    static const char *const top_keys[] = {"actions", "tiers", "configurations", "metrics", NULL};
    static const char *const metrics_keys[] = {
        "type",
        "address",
        "interval",
        "tls.insecureSkipVerify",
        "elasticsearch.index",
        "elasticsearch.username",
        "elasticsearch.password",
        "elasticsearch.hostnameFieldName",
        NULL,
    };
    const struct value *root = review->policy->document;

    review_map(review, NULL, root, top_keys);
    review_map(review, "metrics", review->policy->metrics, metrics_keys);
    review_configurations(review, value_get(root, "configurations"));
    review_tier_keys(review);
}

void review_kai_keys(const struct review *review)
{
    static const char *const top_keys[] = {"actions", "tiers", "queueDepthPerAction",
                                           "usageDBConfig", NULL};
    const struct value *depths = value_get(review->policy->document, "queueDepthPerAction");

    review_map(review, NULL, review->policy->document, top_keys);
    review_tier_keys(review);
    for (uint32_t i = 0; i < count_of(depths); i++) {
        const struct value *depth = &depths->items[i];
        const struct finding finding = {
            .line = depth->line, .object = depths->key, .field = depth->key};

        if (!policy_lists_action(review->policy, depth->key))
            report_unlisted(review, depth->key, finding);
    }
}

static void report_slip(const struct review *review, const struct value *map, const char *key)
{
    const struct value *slip = spelling_find_slip(map, key);

    if (slip != NULL)
        report_key(review, NULL, slip, key);
}

/* Gödel has many keys that berth does not know, so only the way to the order is checked. */
void review_godel_keys(const struct review *review)
{
    const struct value *root = review->policy->document;

    report_slip(review, root, "defaultProfile");
    report_slip(review, value_get(root, "defaultProfile"), "unitQueueSortPlugin");
}
