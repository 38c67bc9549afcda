#include "manifest/problems.h"

#include <stddef.h>

void problems_report(struct problems *problems, const struct problem *problem)
{
    struct berth_error *err = &problems->first;

    if (!problems_wanted(problems))
        return;
    error_format(err, BERTH_INVALID_ARGUMENT, "%s", problem->what);
    if (problem->field != NULL)
        error_prefix(err, "%s", problem->field);
    if (problem->name != NULL && problem->namespace != NULL)
        error_prefix(err, "%s %s/%s", problem->kind, problem->namespace, problem->name);
    else if (problem->name != NULL)
        error_prefix(err, "%s %s", problem->kind, problem->name);
    else if (problem->kind != NULL)
        error_prefix(err, "%s", problem->kind);
    error_prefix(err, "%s:%u", problem->place.file, problem->place.line);
}

int problems_status(const struct problems *problems, struct berth_error *err)
{
    if (problems->first.status == BERTH_OK)
        return BERTH_OK;
    return error_set(err, BERTH_INVALID_ARGUMENT, "%s", problems->first.message);
}
