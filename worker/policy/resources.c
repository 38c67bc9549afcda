/* Which requests count against quota, and as what. */
#include "base/text.h"
#include "policy/config.h"

enum {
    RULE_LIMIT = 1000
}; /* of prefixes, of transformations, and of the outputs of one */

static int expect_short(const struct config *config, const struct value *value,
                        enum value_kind kind, struct berth_error *err)
{
    TRY(config_expect(config, value, kind, err));
    if (value != NULL && value->count > RULE_LIMIT)
        return config_fail(config, value, err, "more than the limit of %d entries", RULE_LIMIT);
    return BERTH_OK;
}

static int read_outputs(const struct config *config, const struct value *outputs,
                        struct transformation *rule, struct berth_error *err)
{
    TRY(expect_short(config, outputs, VALUE_MAP, err));
    for (uint32_t i = 0; outputs != NULL && i < outputs->count; i++) {
        const struct value *factor = &outputs->items[i];
        struct transformation_output output = {.resource = factor->key};

        TRY(config_expect(config, factor, VALUE_SCALAR, err));
        if (!quantity_parse(factor->text, &output.factor))
            return config_fail(config, factor, err, "\"%s\" is not a quantity", factor->text);
        VECTOR_PUSH(config->arena, &rule->outputs, output);
    }
    return BERTH_OK;
}

static int read_transformation(const struct config *config, const struct value *map,
                               struct request_rules *rules, struct berth_error *err)
{
    static const char *const keys[] = {"input", "strategy", "multiplyBy", "outputs", NULL};
    const struct value *strategy = value_get(map, "strategy");
    struct transformation rule = {0};

    TRY(config_check_keys(config, map, keys, err));
    TRY(config_require_text(config, map, "input", &rule.input, err));
    VECTOR_EACH (earlier, &rules->transformations) {
        if (text_equal(earlier->input, rule.input))
            return config_fail(config, map, err, "a second transformation of %s", rule.input);
    }
    if (value_get(map, "multiplyBy") != NULL)
        TRY(config_require_text(config, map, "multiplyBy", &rule.multiply_by, err));

    TRY(config_expect(config, strategy, VALUE_SCALAR, err));
    rule.replaces = strategy != NULL && text_equal(strategy->text, "Replace");
    if (strategy != NULL && !rule.replaces && !text_equal(strategy->text, "Retain"))
        return config_fail(config, strategy, err, "\"%s\" is neither Retain nor Replace",
                           strategy->text);

    TRY(read_outputs(config, value_get(map, "outputs"), &rule, err));
    VECTOR_PUSH(config->arena, &rules->transformations, rule);
    return BERTH_OK;
}

int config_read_resources(const struct config *config, struct policy *policy,
                          struct berth_error *err)
{
    const struct value *resources = value_get(config->root, "resources");
    const struct value *prefixes = value_get(resources, "excludeResourcePrefixes");
    const struct value *transformations = value_get(resources, "transformations");
    struct request_rules rules = {0};

    if (resources == NULL)
        return BERTH_OK;
    TRY(config_check_keys(config, resources,
                          (const char *const[]){"excludeResourcePrefixes", "transformations",
                                                "deviceClassMappings", "quotaCheckStrategy", NULL},
                          err));
    TRY(expect_short(config, prefixes, VALUE_LIST, err));
    TRY(expect_short(config, transformations, VALUE_LIST, err));

    for (uint32_t i = 0; prefixes != NULL && i < prefixes->count; i++) {
        TRY(config_expect(config, &prefixes->items[i], VALUE_SCALAR, err));
        VECTOR_PUSH(config->arena, &rules.excluded_prefixes, prefixes->items[i].text);
    }
    for (uint32_t i = 0; transformations != NULL && i < transformations->count; i++)
        TRY(read_transformation(config, &transformations->items[i], &rules, err));

    policy->request_rules = rules;
    policy->resources = resources;
    return BERTH_OK;
}
