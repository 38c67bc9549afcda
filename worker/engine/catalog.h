/* The actions and plugins that a policy can name, by dialect. */
#ifndef BERTH_ENGINE_CATALOG_H
#define BERTH_ENGINE_CATALOG_H

#include "engine/frame.h"

/* Each is defined in the file of its name, in actions/ or plugins/. */
extern const struct action action_admit;
extern const struct action action_resume;
extern const struct plugin plugin_age;
extern const struct plugin plugin_borrowers_last;
extern const struct plugin plugin_classic_preemption;
extern const struct plugin plugin_fair_order;
extern const struct plugin plugin_fair_preemption;
extern const struct plugin plugin_namespace_selector;
extern const struct plugin plugin_node_affinity;
extern const struct plugin plugin_priority;
extern const struct plugin plugin_taints;

/* The error for an unknown name lists the known ones. */
int catalog_find_action(struct arena *arena, const char *dialect, const char *name,
                        const struct action **out, struct berth_error *err);
int catalog_find_plugin(struct arena *arena, const char *dialect, const char *name,
                        const struct plugin **out, struct berth_error *err);

/* What the action or plugin of that name does, in a few words; empty if there is none. */
const char *catalog_summary(const char *dialect, const char *name);

#endif
