#include "ledger/scripts.h"

#include "base/text.h"

static const char prelude_lua[] = {
#include "prelude.lua.inc"
};
static const char journal_lua[] = {
#include "journal.lua.inc"
};
static const char changes_lua[] = {
#include "changes.lua.inc"
};
static const char books_lua[] = {
#include "books.lua.inc"
};
static const char attempts_lua[] = {
#include "attempts.lua.inc"
};
static const char commit_lua[] = {
#include "commit.lua.inc"
};
static const char declare_lua[] = {
#include "declare.lua.inc"
};
static const char forest_lua[] = {
#include "forest.lua.inc"
};
static const char forget_lua[] = {
#include "forget.lua.inc"
};
static const char heartbeat_lua[] = {
#include "heartbeat.lua.inc"
};
static const char leases_lua[] = {
#include "leases.lua.inc"
};
static const char publish_lua[] = {
#include "publish.lua.inc"
};
static const char survey_lua[] = {
#include "survey.lua.inc"
};

/* Each may use those before it. */
static const char *const libraries[] = {prelude_lua, journal_lua, changes_lua, books_lua};

static const char *const scripts[SCRIPT_COUNT] = {
    [SCRIPT_ATTEMPTS] = attempts_lua, [SCRIPT_COMMIT] = commit_lua,
    [SCRIPT_DECLARE] = declare_lua,   [SCRIPT_FOREST] = forest_lua,
    [SCRIPT_FORGET] = forget_lua,     [SCRIPT_HEARTBEAT] = heartbeat_lua,
    [SCRIPT_LEASES] = leases_lua,     [SCRIPT_PUBLISH] = publish_lua,
    [SCRIPT_SURVEY] = survey_lua,
};

const char *script_source(struct arena *arena, enum script script)
{
    const size_t first_line = strcspn(scripts[script], "\n") + 1;
    struct text source = {.arena = arena};

    text_add_bytes(&source, scripts[script], first_line);
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        text_add(&source, libraries[i]);
    text_add(&source, scripts[script] + first_line);
    return text_string(&source);
}
