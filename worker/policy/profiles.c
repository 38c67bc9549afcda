#include "policy/profiles.h"

#include <stdatomic.h>

#include "base/text.h"

static const char berth[] = {
#include "berth.yaml.inc"
};

static const char berth_fair[] = {
#include "berth-fair.yaml.inc"
};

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
    {"berth", "quota, nodes and victims together, on the manifests of any of the systems", berth},
    {"berth-fair", "the same, with fair sharing between borrowers", berth_fair},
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

struct parsed {
    struct arena arena; /* has all of this */
    const struct value *documents;
};

/* Parsing a profile takes longer than deciding for a small pool. Threads that race each parse it,
 * and all but one throw theirs away. */
int profile_document(const struct profile *profile, const struct value **root,
                     struct berth_error *err)
{
    static _Atomic(struct parsed *) kept[COUNT_OF(profiles)];
    struct parsed *known = atomic_load(&kept[profile - profiles]);

    if (known == NULL) {
        struct parsed fresh = {0};
        int status = value_parse(&fresh.arena, profile->name, profile->text, strlen(profile->text),
                                 &fresh.documents, err);
        struct parsed *copy = arena_try_alloc(&fresh.arena, sizeof fresh);

        if (status == BERTH_OK && copy == NULL)
            status = error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a profile");
        if (status != BERTH_OK) {
            arena_free(&fresh.arena);
            return status;
        }
        *copy = fresh;
        if (atomic_compare_exchange_strong(&kept[profile - profiles], &known, copy))
            known = copy;
        else
            arena_free(&fresh.arena);
    }
    *root = &known->documents->items[0];
    return BERTH_OK;
}
