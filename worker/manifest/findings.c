#include "manifest/findings.h"

#include <ctype.h>

#include "base/text.h"

/* A file's name can be any bytes, and a message can have been cut inside a character. */
static char *kept(struct arena *arena, const char *string)
{
    if (string == NULL)
        return pb_string("");

    const size_t length = strlen(string);
    const bool sound = utf8_valid_prefix(string, length) == length;
    return arena_strdup(arena, sound ? string : text_printable(arena, string));
}

void findings_add(struct findings *findings, const struct finding *finding)
{
    struct arena *arena = findings->arena;
    uint32_t *count = finding->is_warning ? &findings->warnings : &findings->errors;

    if (*count >= FINDINGS_LIMIT) {
        *count += *count < UINT32_MAX;
        return;
    }

    const struct arena_mark mark = arena_mark(arena);
    pb_check_finding *message = PB_NEW(arena, check_finding);
    message->severity = finding->is_warning ? PB_ENUM(SEVERITY, WARNING) : PB_ENUM(SEVERITY, ERROR);
    message->code = kept(arena, finding->code);
    message->file = kept(arena, finding->file);
    message->line = finding->line;
    message->object = kept(arena, finding->object);
    message->field = kept(arena, finding->field);
    message->message = kept(arena, finding->message);

    const ProtobufCBinaryData key = pb_pack(arena, &message->base);
    if (names_find_bytes(&findings->seen, key.data, key.len) != NO_NAME) {
        arena_rewind(arena, mark);
        return;
    }
    findings->seen.arena = arena;
    names_intern_bytes(&findings->seen, key.data, key.len, NULL);
    VECTOR_PUSH(arena, &findings->list, message);
    ++*count;
}

void findings_add_error(struct findings *findings, const char *file, const struct berth_error *err)
{
    struct finding finding = {.code = FINDING_BAD_INPUT, .file = file, .message = err->message};

    if (text_starts_with(err->message, file)) {
        char *rest = (char *)err->message + strlen(file);

        if (rest[0] == ':' && isdigit((unsigned char)rest[1]))
            finding.line = (uint32_t)strtoul(rest + 1, &rest, 10);
        if (text_starts_with(rest, ": "))
            finding.message = rest + strlen(": ");
    }
    findings_add(findings, &finding);
}

static int compare_findings(const void *left, const void *right, void *context)
{
    const pb_check_finding *a = *(pb_check_finding *const *)left;
    const pb_check_finding *b = *(pb_check_finding *const *)right;
    int order = strcmp(a->file, b->file);

    (void)context;
    if (order == 0)
        order = COMPARE(a->line, b->line);
    if (order == 0)
        order = strcmp(a->object, b->object);
    if (order == 0)
        order = strcmp(a->field, b->field);
    return order != 0 ? order : strcmp(a->message, b->message);
}

pb_check_report *findings_report(struct findings *findings)
{
    pb_check_report *report = PB_NEW(findings->arena, check_report);

    VECTOR_SORT(&findings->list, compare_findings, NULL);
    report->findings = findings->list.items;
    report->n_findings = findings->list.count;
    report->errors = findings->errors;
    report->warnings = findings->warnings;
    return report;
}
