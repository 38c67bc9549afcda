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

/* Whether it stands for the job that is called "NAME" or "NAMESPACE/NAME". */
static bool stands_for(const struct workload *workload, const char *name, const char *bare)
{
    return *bare != '\0' && text_equal(workload->spec->job_name, bare) &&
           strncmp(workload->key, name, (size_t)(bare - name)) == 0;
}

int find_subject(const struct session *session, const char *name, struct workload **out,
                 struct berth_error *err)
{
    const struct model *model = session->model;
    const char *slash = strchr(name, '/');
    const char *bare = slash != NULL ? slash + 1 : name;
    struct workload_list namesakes = {0};
    struct workload_list of_job = {0};
    struct workload_list alike = {0};

    struct workload *exact = model_find_workload(model, name);
    if (exact != NULL && dialect_decides(session->frame->dialect, exact)) {
        *out = exact;
        return BERTH_OK;
    }

    VECTOR_EACH (workload, &model->workloads) {
        if (!dialect_decides(session->frame->dialect, workload))
            continue;
        if (text_equal(workload->spec->name, name))
            VECTOR_PUSH(model->arena, &namesakes, workload);
        if (stands_for(workload, name, bare))
            VECTOR_PUSH(model->arena, &of_job, workload);
        if (strstr(workload->spec->name, bare) != NULL)
            VECTOR_PUSH(model->arena, &alike, workload);
    }

    struct workload_list *meant = namesakes.count > 0 ? &namesakes : &of_job;
    if (meant->count == 1) {
        *out = meant->items[0];
        return BERTH_OK;
    }
    if (exact != NULL && meant->count == 0)
        return error_set(err, BERTH_NOT_FOUND,
                         "%s is another scheduler's, and not the profile %s's", name,
                         session->frame->policy->profile);

    struct workload_list *shown = meant->count > 0 ? meant : &alike;
    if (shown->count == 0)
        return error_set(err, BERTH_NOT_FOUND, "no pending or running workload is called \"%s\"",
                         name);
    return error_set(err, BERTH_NOT_FOUND, "\"%s\" names no one workload; there %s %s", name,
                     shown->count == 1 ? "is" : "are", list_some(model->arena, shown));
}
