/* For some of Volcano's questions the first tier with an answer settles it, and later ones are not
 * asked. A plugin that stands behind such a tier looks active in the file, and is not. */
#include "base/text.h"
#include "check/review.h"
#include "engine/catalog.h"
#include "manifest/spelling.h"

static const struct rule {
    enum plugin_switch question;
    const char *askers;   /* actions */
    const char *settlers; /* the plugins that never abstain; NULL if none does abstain */
    const char *effect;   /* what befalls a later plugin */
    const char *cause;    /* what the earlier tier does */
} rules[] = {
    {SWITCH_JOB_ENQUEUED, "enqueue", "capacity overcommit proportion resourcequota",
     "is never asked whether a job may be enqueued", "always permits or rejects"},
    {SWITCH_JOB_PIPELINED, "allocate preempt reclaim", "gang tdm",
     "is never asked whether a job may keep a partial placement", "always permits or rejects"},
    {SWITCH_JOB_STARVING, "preempt reclaim", NULL, "is never asked whether a job is starving",
     "answers first"},
    {SWITCH_PREEMPTABLE, "preempt", NULL, "is only a fallback for the victims of preempt",
     "settles them whenever it names any"},
    {SWITCH_RECLAIMABLE, "reclaim", NULL, "is only a fallback for the victims of reclaim",
     "settles them whenever it names any"},
};

static bool is_asked(const struct policy *policy, const struct rule *rule)
{
    VECTOR_EACH (action, &policy->actions) {
        if (words_include(rule->askers, action->name))
            return true;
    }
    return false;
}

static bool answers(const struct policy_entry *plugin, enum plugin_switch question)
{
    struct description description;

    if (question == SWITCH_RECLAIMABLE && text_equal(plugin->name, "drf") &&
        !switch_is_on(plugin->switches, SWITCH_HIERARCHY))
        return false;
    return switch_is_on(plugin->switches, question) &&
           catalog_describe("volcano", ENTRY_PLUGIN, plugin->name, &description) &&
           (description.switches >> question & 1) != 0;
}

/* The names of the tier's plugins that settle the question, each once, as a list of words. */
static const char *settlers_in(struct arena *arena, const struct policy_entries *tier,
                               const struct rule *rule)
{
    struct text names = {.arena = arena};

    VECTOR_EACH (plugin, tier) {
        if (answers(plugin, rule->question) &&
            (rule->settlers == NULL || words_include(rule->settlers, plugin->name)) &&
            !words_include(text_string(&names), plugin->name))
            text_printf(&names, "%s%s", names.length > 0 ? " and " : "", plugin->name);
    }
    return text_string(&names);
}

static bool is_hidden(const struct policy_entry *plugin, const struct rule *rule,
                      const char *settlers)
{
    /* Shares behind priorities is what tiers are for: drf chooses where priority finds nobody. */
    const bool is_fallback = rule->question == SWITCH_PREEMPTABLE &&
                             text_equal(plugin->name, "drf") && words_include(settlers, "priority");

    return answers(plugin, rule->question) && !is_fallback &&
           !words_include(settlers, plugin->name);
}

static void apply(const struct review *review, const struct rule *rule)
{
    const char *settlers = "";
    size_t settling_tier = 0; /* from 1 */

    VECTOR_EACH (tier, &review->policy->tiers) {
        if (settlers[0] == '\0') {
            settlers = settlers_in(review->arena, tier, rule);
            settling_tier++;
            continue;
        }
        VECTOR_EACH (plugin, tier) {
            if (!is_hidden(plugin, rule, settlers))
                continue;

            const struct finding finding = {
                .is_warning = true,
                .code = "HiddenPlugin",
                .file = plugin->file,
                .line = plugin->line,
                .object = arena_printf(review->arena, "plugin %s", plugin->name),
                .field = switch_name(rule->question),
            };
            review_report(review, finding, "%s: tier %zu, with %s, %s", rule->effect, settling_tier,
                          settlers, rule->cause);
        }
    }
}

void review_tiers(const struct review *review)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (is_asked(review->policy, &rules[i]))
            apply(review, &rules[i]);
    }
}
