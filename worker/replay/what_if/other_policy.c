#include "replay/what_if/other_policy.h"

#include "base/text.h"
#include "engine/frame.h"
#include "policy/policy.h"

/* NULL if the engine would refuse it. */
static const struct policy *loaded(struct arena *arena, const pb_policy *source,
                                   const char *dialect)
{
    const struct policy *policy;
    struct frame frame;
    struct berth_error ignored;

    if (policy_load(arena, source, NULL, dialect, &policy, &ignored) != BERTH_OK ||
        frame_open(arena, policy, &frame, &ignored) != BERTH_OK)
        return NULL;
    return policy;
}

static pb_policy *policy_of(struct arena *arena, const char *profile, const char *config)
{
    pb_policy *policy = PB_NEW(arena, policy);

    policy->profile = pb_string(profile);
    policy->config = pb_string(config);
    return policy;
}

/* A Policy of berth's own may load over any profile, by making it another system's. */
static bool goes_with(struct arena *arena, const char *profile, const char *config)
{
    const struct policy *plain = loaded(arena, policy_of(arena, profile, ""), "");
    const struct policy *both = loaded(arena, policy_of(arena, profile, config), "");

    return plain != NULL && both != NULL && text_equal(plain->dialect, both->dialect);
}

/* Volcano's and KAI's files have one form, so each would be misread as the other's. */
static bool would_be_misread(const struct policy *recorded, const char *profile)
{
    return words_include("volcano kai", profile) && !text_equal(recorded->dialect, profile);
}

const pb_policy *other_policy(struct arena *arena, const pb_policy *asked,
                              const pb_policy *recorded, const char *dialect, const char **remark)
{
    const bool has_profile = asked->profile[0] != '\0';
    const bool has_config = asked->config[0] != '\0';

    *remark = NULL;
    if (has_profile && (has_config || recorded->config[0] == '\0'))
        return asked;
    if (!has_profile && !has_config)
        return recorded;

    const struct policy *was = loaded(arena, recorded, dialect);
    if (was == NULL)
        return asked;
    if (has_config && goes_with(arena, was->profile, asked->config))
        return policy_of(arena, was->profile, asked->config);
    if (has_profile && !would_be_misread(was, asked->profile) &&
        goes_with(arena, asked->profile, recorded->config))
        return policy_of(arena, asked->profile, recorded->config);

    *remark = has_config ? arena_printf(arena,
                                        "the configuration does not go with the recorded profile "
                                        "%s, so it picks its own",
                                        was->profile)
                         : arena_printf(arena,
                                        "the configuration that was recorded with %s does not go "
                                        "with %s, and is left out",
                                        was->profile, asked->profile);
    return asked;
}
