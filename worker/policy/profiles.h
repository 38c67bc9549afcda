/* The built-in policies. Each is a file in profiles/, in the form that `--config` reads. */
#ifndef BERTH_POLICY_PROFILES_H
#define BERTH_POLICY_PROFILES_H

#include "document/document.h"

struct profile {
    const char *name;
    const char *summary;
    const char *text;
};

/* Ends with one whose name is NULL. The first serves input that points to no other. */
extern const struct profile profiles[];

/* NULL if there is none. */
const struct profile *profile_find(const char *name);

/* Its text as a tree. That is parsed once, and lasts as long as the process. */
int profile_document(const struct profile *profile, const struct value **root,
                     struct berth_error *err);

#endif
