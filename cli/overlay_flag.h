/* --with, of the commands that ask what history would have been. */
#ifndef BERTH_CLI_OVERLAY_FLAG_H
#define BERTH_CLI_OVERLAY_FLAG_H

#include "command.h"

struct overlay;
struct reader;

extern const struct flag flag_with;

struct given_overlay {
    const struct overlay *overlay; /* NULL without the flag */
    struct reader *reader;         /* which keeps run times; destroy it whatever is returned */
};

/* Says the manifests' warnings on stderr. export_path may be NULL. */
int overlay_flag_read(const struct invocation *call, const char *export_path,
                      struct given_overlay *out, struct berth_error *err);

#endif
