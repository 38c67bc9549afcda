/* The review as a whole, and that of each action and plugin by itself. */
#include "check/review.h"

#include "base/text.h"
#include "engine/catalog.h"
#include "manifest/spelling.h"
#include "policy/flow.h"

void review_report(const struct review *review, struct finding finding, const char *format, ...)
{
    struct text message = {.arena = review->arena};
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    if (finding.file == NULL)
        finding.file = review->policy->file;
    finding.message = text_string(&message);
    findings_add(review->findings, &finding);
}

void guess_offer(struct guess *guess, const char *candidate)
{
    const uint32_t distance = spelling_distance(guess->written, candidate);

    if (distance != SPELLING_FAR && (guess->meant == NULL || distance < guess->distance)) {
        guess->meant = candidate;
        guess->distance = distance;
    }
}

static void report_unknown_argument(const struct review *review, struct finding finding,
                                    const struct parameter *parameter)
{
    struct guess guess = {.written = finding.field};

    for (; parameter != NULL && parameter->name != NULL; parameter++) {
        if (!parameter_is_family(parameter))
            guess_offer(&guess, parameter->name);
    }
    if (switch_find(finding.field) != SWITCH_NONE) {
        finding.code = "MisplacedField";
        review_report(review, finding, "is a switch, and belongs beside a plugin's name");
    } else if (guess.meant != NULL) {
        finding.code = "MisspeltField";
        review_report(review, finding, "is unknown; did you mean %s?", guess.meant);
    } else {
        finding.code = "UnknownArgument";
        finding.is_warning = true;
        review_report(review, finding, "is no argument that berth knows, and has no effect");
    }
}

static void report_wrong_type(const struct review *review, struct finding finding,
                              const struct parameter *parameter, const struct value *given)
{
    static const char *const types[] = {
        [PARAMETER_INTEGER] = "an integer", [PARAMETER_NUMBER] = "a number",
        [PARAMETER_NUMERAL] = "a number",   [PARAMETER_BOOL] = "true or false",
        [PARAMETER_TEXT] = "a string",      [PARAMETER_DURATION] = "a duration such as 1h30m",
        [PARAMETER_MAP] = "a map",          [PARAMETER_LIST] = "a list",
    };
    const bool has_default = parameter->fallback != NULL && parameter->fallback[0] != '\0';
    const char *expected = parameter->choices != NULL
                               ? arena_printf(review->arena, "one of (%s)", parameter->choices)
                               : types[parameter->kind];

    finding.code = "WrongType";
    review_report(review, finding, "expected %s, found %s%s, so %s", expected,
                  given->quoted ? "the string " : "", flow_of_value(review->arena, given),
                  has_default
                      ? arena_printf(review->arena, "the default %s holds", parameter->fallback)
                      : "it counts as not given");
}

static void review_arguments(const struct review *review, const struct value *arguments,
                             const char *object, const struct parameter *parameters)
{
    for (uint32_t i = 0; arguments != NULL && i < arguments->count; i++) {
        const struct value *given = &arguments->items[i];
        const struct parameter *parameter = parameter_find(parameters, given->key);
        const struct finding finding = {.line = given->line, .object = object, .field = given->key};

        if (parameter == NULL) {
            report_unknown_argument(review, finding, parameters);
            continue;
        }

        const struct parameter *settings = parameter_settings(review->arena, parameter);
        if (given->kind != VALUE_NULL && !parameter_accepts(parameter, given))
            report_wrong_type(review, finding, parameter, given);
        else if (settings != NULL)
            review_arguments(review, given, object, settings);
    }
}

static void report_unknown_plugin(const struct review *review, const struct policy_entry *plugin,
                                  struct finding finding)
{
    static const char volcanos_own[] =
        "deviceshare extender network-topology-aware numa-aware rescheduling task-topology";
    const char *dialect = review->policy->dialect;
    struct guess guess = {.written = plugin->name};

    for (size_t i = 0; catalog_name(dialect, ENTRY_PLUGIN, i) != NULL; i++)
        guess_offer(&guess, catalog_name(dialect, ENTRY_PLUGIN, i));
    finding.is_warning = guess.meant == NULL;
    finding.code = guess.meant == NULL ? "UnknownPlugin" : "MisspeltPlugin";
    if (guess.meant != NULL)
        review_report(review, finding, "is unknown; did you mean %s?", guess.meant);
    else if (!text_equal(dialect, "volcano"))
        review_report(review, finding, "berth does not have it, so it is skipped");
    else if (words_include(volcanos_own, plugin->name))
        review_report(review, finding, "Volcano has it, but berth does not, and skips it");
    else
        review_report(review, finding, "neither Volcano nor berth has it, so it is skipped");
}

static void review_plugin(const struct review *review, const struct policy_entry *plugin)
{
    struct finding finding = {
        .line = plugin->line,
        .object = arena_printf(review->arena, "plugin %s", plugin->name),
    };
    struct description description;

    if (!catalog_describe(review->policy->dialect, ENTRY_PLUGIN, plugin->name, &description)) {
        report_unknown_plugin(review, plugin, finding);
        return;
    }
    review_arguments(review, plugin->arguments, finding.object, description.parameters);

    /* Other switches are on unless turned off, and to silence a silent plugin does no harm. */
    if (switch_is_on(plugin->switches, SWITCH_HIERARCHY) &&
        (description.switches >> SWITCH_HIERARCHY & 1) == 0) {
        finding.is_warning = true;
        finding.code = "IdleSwitch";
        finding.field = switch_name(SWITCH_HIERARCHY);
        review_report(review, finding, "has no effect on this plugin");
    }
}

static const struct policy_entry *find_plugin(const struct policy *policy, const char *name)
{
    VECTOR_EACH (tier, &policy->tiers) {
        const struct policy_entry *plugin = policy_entries_find(tier, name);

        if (plugin != NULL)
            return plugin;
    }
    return NULL;
}

static void review_share_plugins(const struct review *review)
{
    const struct policy_entry *capacity = find_plugin(review->policy, "capacity");
    const struct policy_entry *proportion = find_plugin(review->policy, "proportion");

    if (capacity == NULL || proportion == NULL)
        return;
    review_report(review,
                  (struct finding){.code = "ConflictingPlugins",
                                   .line = capacity->line,
                                   .object = "plugin capacity"},
                  "does the job of proportion (line %u) by other rules; list only one of them",
                  proportion->line);
}

void review_policy(struct arena *arena, const struct policy *policy, struct findings *findings)
{
    const struct review review = {arena, policy, findings};

    if (policy->file == NULL)
        return;
    VECTOR_EACH (action, &policy->actions) {
        struct description description;

        if (catalog_describe(policy->dialect, ENTRY_ACTION, action->name, &description))
            review_arguments(&review, action->arguments,
                             arena_printf(arena, "action %s", action->name),
                             description.parameters);
    }
    VECTOR_EACH (tier, &policy->tiers) {
        VECTOR_EACH (plugin, tier)
            review_plugin(&review, plugin);
    }
    if (text_equal(policy->dialect, "kai"))
        review_kai_keys(&review);
    if (text_equal(policy->dialect, "godel"))
        review_godel_keys(&review);
    if (text_equal(policy->dialect, "volcano")) {
        review_volcano_keys(&review);
        review_share_plugins(&review);
        review_tiers(&review);
    }
}
