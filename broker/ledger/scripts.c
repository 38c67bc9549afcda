#include "ledger/scripts.h"

#include "base/text.h"

static const char prelude_lua[] = {
#include "prelude.lua.inc"
};
static const char inputs_lua[] = {
#include "inputs.lua.inc"
};
static const char journal_lua[] = {
#include "journal.lua.inc"
};
static const char checkpoint_lua[] = {
#include "checkpoint.lua.inc"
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
static const char import_lua[] = {
#include "import.lua.inc"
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
static const char trim_lua[] = {
#include "trim.lua.inc"
};
static const char upload_lua[] = {
#include "upload.lua.inc"
};

/* As bits. Each may use those before it. */
enum library {
    PRELUDE = 1 << 0,
    INPUTS = 1 << 1,
    JOURNAL = 1 << 2,
    CHECKPOINT = 1 << 3,
    CHANGES = 1 << 4,
    BOOKS = 1 << 5,

    FOR_ENTRIES = PRELUDE | INPUTS | JOURNAL,
};

static const char *const libraries[] = {prelude_lua,    inputs_lua,  journal_lua,
                                        checkpoint_lua, changes_lua, books_lua};

/* Redis defines a library's functions anew with each call, so a script gets only what it needs. */
static const struct {
    const char *text;
    unsigned libraries;
} scripts[SCRIPT_COUNT] = {
    [SCRIPT_ATTEMPTS] = {attempts_lua, PRELUDE},
    [SCRIPT_COMMIT] = {commit_lua, FOR_ENTRIES | CHANGES | BOOKS},
    [SCRIPT_DECLARE] = {declare_lua, FOR_ENTRIES | CHANGES | BOOKS},
    [SCRIPT_FOREST] = {forest_lua, FOR_ENTRIES},
    [SCRIPT_FORGET] = {forget_lua, FOR_ENTRIES | CHANGES | BOOKS},
    [SCRIPT_HEARTBEAT] = {heartbeat_lua, PRELUDE},
    [SCRIPT_IMPORT] = {import_lua, FOR_ENTRIES | CHECKPOINT},
    [SCRIPT_LEASES] = {leases_lua, FOR_ENTRIES | CHANGES},
    [SCRIPT_PUBLISH] = {publish_lua, FOR_ENTRIES},
    [SCRIPT_REFRESH] = {refresh_lua, FOR_ENTRIES | CHANGES},
    [SCRIPT_TRIM] = {trim_lua, FOR_ENTRIES | CHECKPOINT},
    [SCRIPT_UPLOAD] = {upload_lua, PRELUDE},
};

const char *script_source(struct arena *arena, enum script script)
{
    const char *text = scripts[script].text;
    const size_t first_line = strcspn(text, "\n") + 1;
    struct text source = {.arena = arena};

    text_add_bytes(&source, text, first_line);
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (scripts[script].libraries & 1U << i)
            text_add(&source, libraries[i]);
    }
    text_add(&source, text + first_line);
    return text_string(&source);
}
