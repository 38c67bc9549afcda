#include "manifest/problems.h"

#include "base/text.h"

/* Such as "Job ml/train"; "" if not even the kind is known. */
static const char *subject_of(struct arena *arena, const struct problem *problem)
{
    if (problem->kind == NULL)
        return "";
    if (problem->name == NULL)
        return problem->kind;
    if (problem->namespace == NULL)
        return arena_printf(arena, "%s %s", problem->kind, problem->name);
    return arena_printf(arena, "%s %s/%s", problem->kind, problem->namespace, problem->name);
}

static const char *joined(struct arena *arena, const char *first, const char *second)
{
    if (first == NULL || *first == '\0')
        return second;
    return second == NULL ? first : arena_printf(arena, "%s: %s", first, second);
}

static void add_finding(struct problems *problems, struct arena *scratch,
                        const struct problem *problem, struct finding finding)
{
    finding.file = problem->place.file;
    finding.line = problem->place.line;
    finding.object = subject_of(scratch, problem);
    finding.field = problem->field;
    findings_add(problems->findings, &finding);
}

/* A warning travels in the snapshot, so it names no file or line: those depend on the order. */
static void warn(struct problems *problems, struct arena *scratch, const struct problem *problem)
{
    const struct warning_wording *wording = warning_wording(problem->warning);
    const char *example = subject_of(scratch, problem);

    if (problem->what != NULL)
        example = joined(scratch, example, joined(scratch, problem->field, problem->what));
    if (problems->findings == NULL) {
        warnings_add(&problems->warnings, problem->warning, example);
        return;
    }

    const struct finding finding = {
        .is_warning = !wording->is_mistake,
        .code = wording->code,
        .message = problem->what != NULL && wording->is_mistake
                       ? problem->what
                       : joined(scratch, problem->what, wording->message),
    };
    add_finding(problems, scratch, problem, finding);
}

void problems_report(struct problems *problems, struct arena *scratch,
                     const struct problem *problem)
{
    if (problem->warning != WARN_NONE) {
        warn(problems, scratch, problem);
    } else if (problems->findings != NULL) {
        problems_note(problems, scratch, FINDING_BAD_INPUT, problem);
    } else if (problems_wanted(problems)) {
        error_format(&problems->first, BERTH_INVALID_ARGUMENT, "%s",
                     joined(scratch, subject_of(scratch, problem),
                            joined(scratch, problem->field, problem->what)));
        error_prefix(&problems->first, "%s:%u", problem->place.file, problem->place.line);
    }
}

void problems_note(struct problems *problems, struct arena *scratch, const char *code,
                   const struct problem *problem)
{
    if (problems->findings != NULL)
        add_finding(problems, scratch, problem,
                    (struct finding){.code = code, .message = problem->what});
}

void problems_advise(struct problems *problems, struct arena *scratch, const char *code,
                     const struct problem *problem)
{
    if (problems->findings != NULL)
        add_finding(problems, scratch, problem,
                    (struct finding){.is_warning = true, .code = code, .message = problem->what});
}

struct problem problem_copy(struct arena *arena, const struct problem *problem)
{
    struct problem copy = *problem;
    const char **strings[] = {&copy.kind, &copy.namespace, &copy.name, &copy.field, &copy.what};

    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (*strings[i] != NULL)
            *strings[i] = arena_strdup(arena, *strings[i]);
    }
    return copy;
}

int problems_status(const struct problems *problems, struct berth_error *err)
{
    if (problems->first.status == BERTH_OK)
        return BERTH_OK;
    return error_set(err, BERTH_INVALID_ARGUMENT, "%s", problems->first.message);
}
