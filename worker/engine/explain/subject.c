/* Finding the workload that a user has named. */
#include "engine/explain/parts.h"

enum {
    SUGGESTIONS = 5
};

static int compare_keys(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(struct workload *const *)left)->key, (*(struct workload *const *)right)->key);
}

static const char *list_some(struct arena *arena, struct workload_list *workloads)
{
    struct text list = {.arena = arena};

    VECTOR_SORT(workloads, compare_keys, NULL);
    for (size_t i = 0; i < workloads->count && i < SUGGESTIONS; i++)
        text_printf(&list, "%s%s", i > 0 ? ", " : "", workloads->items[i]->key);
    if (workloads->count > SUGGESTIONS)
        text_printf(&list, " and %zu more", workloads->count - SUGGESTIONS);
    return text_string(&list);
}

int find_subject(const struct model *model, const char *name, struct workload **out,
                 struct berth_error *err)
{
    const char *slash = strchr(name, '/');
    const char *bare = slash != NULL ? slash + 1 : name;
    struct workload_list namesakes = {0};
    struct workload_list alike = {0};

    *out = model_find_workload(model, name);
    if (*out != NULL)
        return BERTH_OK;

    VECTOR_EACH (workload, &model->workloads) {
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
