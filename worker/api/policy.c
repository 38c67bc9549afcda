#include "api/handle.h"

int berth_policy_create(const char *profile, const char *config, struct berth_policy **out,
                        struct berth_error *err)
{
    const pb_snapshot empty = BERTH__V1__SNAPSHOT__INIT;
    pb_policy source = BERTH__V1__POLICY__INIT;
    struct arena arena = {0};

    source.profile = pb_string(profile != NULL ? profile : "");
    source.config = pb_string(config != NULL ? config : "");

    const int status =
        engine_validate(&arena, &(struct engine_input){.snapshot = &empty, .policy = &source}, err);
    arena_free(&arena);
    return status == BERTH_OK ? handle_copy(&source.base, out, err) : status;
}

void berth_policy_destroy(struct berth_policy *policy)
{
    handle_destroy(policy);
}
