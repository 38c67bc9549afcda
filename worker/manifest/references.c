#include "manifest/references.h"

#include "base/text.h"
#include "manifest/spelling.h"

enum {
    MOST_SUGGESTIONS = 100 /* each is a pass over a table */
};

struct reference {
    const struct referent *referent;
    const struct table *table;
    uint32_t number;
    struct problem from;
};

void references_add(struct draft *draft, const struct referent *referent, const struct table *table,
                    uint32_t number, const struct problem *from)
{
    if (draft->problems.findings == NULL || table->entries.items[number].defined.file != NULL)
        return;

    struct reference *reference = ARENA_NEW(draft->index, struct reference);
    *reference = (struct reference){referent, table, number, problem_copy(draft->index, from)};
    VECTOR_PUSH(draft->index, &draft->references, reference);
}

/* A key is a name, or a scope and a name with a NUL between them. */
static const char *name_in(const struct name *key)
{
    const size_t first_length = strlen(key->bytes);

    return first_length < key->length ? key->bytes + first_length + 1 : key->bytes;
}

void references_require(struct draft *draft, const struct referent *referent,
                        const struct table *table, uint32_t number, const struct problem *from)
{
    struct problem problem = *from;

    references_add(draft, referent, table, number, from);
    if (draft->problems.findings != NULL || table->entries.items[number].defined.file != NULL)
        return;
    problem.what = arena_printf(draft->scratch, "there is no %s \"%s\"", referent->kind,
                                name_in(&table->keys.list.items[number]));
    problems_report(&draft->problems, draft->scratch, &problem);
}

/* The nearest name that is defined in the same scope, or NULL. */
static const char *suggest(const struct table *table, const struct name *missing)
{
    const size_t scope_size = (size_t)(name_in(missing) - missing->bytes);
    const char *best = NULL;
    uint32_t least = SPELLING_FAR;

    for (size_t i = 0; i < table->entries.count; i++) {
        const struct name *key = &table->keys.list.items[i];

        if (table->entries.items[i].defined.file == NULL ||
            strncmp(key->bytes, missing->bytes, scope_size) != 0)
            continue;

        const uint32_t distance = spelling_distance(name_in(missing), name_in(key));
        if (distance < least ||
            (distance == least && best != NULL && strcmp(name_in(key), best) < 0)) {
            least = distance;
            best = name_in(key);
        }
    }
    return best;
}

static void report(struct draft *draft, struct reference *reference, bool with_suggestion)
{
    const struct name *key = &reference->table->keys.list.items[reference->number];
    const char *meant = with_suggestion ? suggest(reference->table, key) : NULL;
    struct text what = {.arena = draft->scratch};

    text_printf(&what, "there is no %s \"%s\", so %s", reference->referent->kind, name_in(key),
                reference->referent->consequence);
    if (meant != NULL)
        text_printf(&what, "; did you mean %s?", meant);
    reference->from.what = text_string(&what);
    problems_note(&draft->problems, draft->scratch, reference->referent->code, &reference->from);
}

void references_check(struct draft *draft)
{
    size_t reported = 0;

    VECTOR_EACH (reference, &draft->references) {
        const struct arena_mark mark = arena_mark(draft->scratch);

        if ((*reference)->table->entries.items[(*reference)->number].defined.file == NULL)
            report(draft, *reference, reported++ < MOST_SUGGESTIONS);
        arena_rewind(draft->scratch, mark);
    }
}
