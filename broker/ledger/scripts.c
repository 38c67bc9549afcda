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
static const char refresh_lua[] = {
#include "refresh.lua.inc"
};
static const char upload_lua[] = {
#include "upload.lua.inc"
};

/* Each may use those before it. */
enum library {
    PRELUDE,
    JOURNAL,
    CHANGES,
    BOOKS,
};

static const char *const libraries[] = {prelude_lua, journal_lua, changes_lua, books_lua};

/* Redis defines a library's functions anew with each call, so a script gets only what it needs. */
static const struct {
    const char *text;
    enum library last;
} scripts[SCRIPT_COUNT] = {
    [SCRIPT_ATTEMPTS] = {attempts_lua, PRELUDE}, [SCRIPT_COMMIT] = {commit_lua, BOOKS},
    [SCRIPT_DECLARE] = {declare_lua, BOOKS},     [SCRIPT_FOREST] = {forest_lua, JOURNAL},
    [SCRIPT_FORGET] = {forget_lua, BOOKS},       [SCRIPT_HEARTBEAT] = {heartbeat_lua, PRELUDE},
    [SCRIPT_LEASES] = {leases_lua, CHANGES},     [SCRIPT_PUBLISH] = {publish_lua, JOURNAL},
    [SCRIPT_REFRESH] = {refresh_lua, CHANGES},   [SCRIPT_UPLOAD] = {upload_lua, PRELUDE},
};

const char *script_source(struct arena *arena, enum script script)
{
    const char *text = scripts[script].text;
    const size_t first_line = strcspn(text, "\n") + 1;
    struct text source = {.arena = arena};

    text_add_bytes(&source, text, first_line);
    for (size_t i = 0; i <= scripts[script].last; i++)
        text_add(&source, libraries[i]);
    text_add(&source, text + first_line);
    return text_string(&source);
}
