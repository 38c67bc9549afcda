/* The actions and plugins that a policy can name, by dialect. */
#ifndef BERTH_ENGINE_CATALOG_H
#define BERTH_ENGINE_CATALOG_H

#include "engine/frame.h"

enum entry_kind {
    ENTRY_ACTION,
    ENTRY_PLUGIN,
};

/* These yield NULL for an unknown name. */
const struct dialect *catalog_dialect(const char *name);
const struct action *catalog_action(const char *dialect, const char *name);
const struct plugin *catalog_plugin(const char *dialect, const char *name);

/* The names that the dialect has, one for each index from 0 on; then NULL. */
const char *catalog_name(const char *dialect, enum entry_kind kind, size_t index);

/* Sets the error for an unknown name, which lists the known ones, and returns its status. */
int catalog_refuse(struct arena *arena, const char *dialect, enum entry_kind kind, const char *name,
                   struct berth_error *err);

struct description {
    const char *summary;
    const struct parameter *parameters; /* may be NULL */
    uint32_t switches;                  /* a bit for each enum plugin_switch that it answers to */
};

/* Returns false for an unknown name. */
bool catalog_describe(const char *dialect, enum entry_kind kind, const char *name,
                      struct description *out);

#endif
