/* Finding the workload that a user has named. */
#include "engine/explain/parts.h"

enum {
    SUGGESTIONS = 5
};

static const char *list_some(struct arena *arena, struct workload_list *workloads)
{
    struct text list = {.arena = arena};

    workloads_sort_by_key(workloads);
    for (size_t i = 0; i < workloads->count && i < SUGGESTIONS; i++)
        text_printf(&list, "%s%s", i > 0 ? ", " : "", workloads->items[i]->key);
    if (workloads->count > SUGGESTIONS)
        text_printf(&list, " and %zu more", workloads->count - SUGGESTIONS);
    return text_string(&list);
}

int find_subject(const struct session *session, const char *name, struct workload **out,
                 struct berth_error *err)
{
    const struct model *model = session->model;
    const char *slash = strchr(name, '/');
    const char *bare = slash != NULL ? slash + 1 : name;
    struct workload_list namesakes = {0};
    struct workload_list alike = {0};

    *out = model_find_workload(model, name);
    if (*out != NULL && !dialect_decides(session->frame->dialect, *out))
        return error_set(err, BERTH_NOT_FOUND,
                         "%s is another scheduler's, and not the profile %s's", name,
                         session->frame->policy->profile);
    if (*out != NULL)
        return BERTH_OK;

    VECTOR_EACH (workload, &model->workloads) {
        if (!dialect_decides(session->frame->dialect, workload))
            continue;
        if (text_equal(workload->spec->name, name))
            VECTOR_PUSH(model->arena, &namesakes, workload);
        if (strstr(workload->spec->name, bare) != NULL)
            VECTOR_PUSH(model->arena, &alike, workload);
    }
    if (namesakes.count == 1) {
        *out = namesakes.items[0];
        return BERTH_OK;
    }
    if (alike.count == 0)
        return error_set(err, BERTH_NOT_FOUND, "no pending or running workload is called \"%s\"",
                         name);
    return error_set(err, BERTH_NOT_FOUND, "\"%s\" names no one workload; there %s %s", name,
                     alike.count == 1 ? "is" : "are",
                     list_some(model->arena, namesakes.count > 0 ? &namesakes : &alike));
}
