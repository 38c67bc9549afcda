#include "policy/profiles.h"

#include "base/text.h"

static const char kueue[] = {
#include "kueue.yaml.inc"
};

static const char kueue_fair[] = {
#include "kueue-fair.yaml.inc"
};

static const char volcano[] = {
#include "volcano.yaml.inc"
};

static const char godel[] = {
#include "godel.yaml.inc"
};

static const char kai[] = {
#include "kai.yaml.inc"
};

static const char mcad[] = {
#include "mcad.yaml.inc"
};

const struct profile profiles[] = {
    {"kueue", "as Kueue does, with its classic preemption", kueue},
    {"kueue-fair", "as Kueue does with fair sharing on", kueue_fair},
    {"volcano", "as Volcano does with the configuration that it is installed with", volcano},
    {"kai", "as KAI-Scheduler does with its default configuration", kai},
    {"godel", "in Gödel's order, with berth's own placement", godel},
    {"mcad", "as MCAD does with its quota forest", mcad},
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
