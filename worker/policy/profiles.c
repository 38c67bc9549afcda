#include "policy/profiles.h"

#include "base/text.h"

static const char kueue[] = {
#include "kueue.yaml.inc"
};

static const char kueue_fair[] = {
#include "kueue-fair.yaml.inc"
};

const struct profile profiles[] = {
    {"kueue", "as Kueue does, with its classic preemption", kueue},
    {"kueue-fair", "as Kueue does with fair sharing on", kueue_fair},
    {NULL},
};

const struct profile *profile_find(const char *name)
{
    for (const struct profile *profile = profiles; profile->name != NULL; profile++) {
        if (text_equal(profile->name, name))
            return profile;
    }
    return NULL;
}
