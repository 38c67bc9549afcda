/* The Lua scripts of scripts/, which are embedded at build time. */
#ifndef BERTH_LEDGER_SCRIPTS_H
#define BERTH_LEDGER_SCRIPTS_H

#include "base/arena.h"

enum script {
    SCRIPT_ATTEMPTS,
    SCRIPT_COMMIT,
    SCRIPT_DECLARE,
    SCRIPT_FOREST,
    SCRIPT_FORGET,
    SCRIPT_HEARTBEAT,
    SCRIPT_IMPORT,
    SCRIPT_LEASES,
    SCRIPT_PUBLISH,
    SCRIPT_REFRESH,
    SCRIPT_TRIM,
    SCRIPT_UPLOAD,
    SCRIPT_COUNT,
};

/* As Redis is to get it: with files of scripts/lib/ after its first line, where Redis looks for
 * "#!lua". */
const char *script_source(struct arena *arena, enum script script);

#endif
