/* Reading configuration files, for the files of this folder alone. */
#ifndef BERTH_POLICY_CONFIG_H
#define BERTH_POLICY_CONFIG_H

#include "policy/policy.h"

/* A document that is being read. */
struct config {
    struct arena *arena;
    const char *file;
    const struct value *root;
};

/* One system's kind of configuration. */
struct config_kind {
    const char *title;   /* for messages */
    const char *dialect; /* of the profiles that it goes with, and the name of the usual one */
    const char *guest_dialect; /* optional: another whose profiles take the file too */
    const char *api_group;
    const char *kind;           /* NULL if the file has none */
    const char *config_map_key; /* under which the system keeps it in a ConfigMap, if it does */
    bool key_is_common;         /* other programs keep their files under it too */

    /* If it has no kind: keys, actions and plugins that no other such file has; then NULL. */
    const char *const *own_names;

    /* Lays the document over the named profile, or over the one it implies if that is NULL. */
    int (*load)(const struct config *config, const char *profile, struct policy *policy,
                struct berth_error *err);
};

extern const struct config_kind config_kind_berth;
extern const struct config_kind config_kind_godel;
extern const struct config_kind config_kind_kai;
extern const struct config_kind config_kind_kueue;
extern const struct config_kind config_kind_volcano;

/* Fills an empty policy. */
int config_load_profile(struct arena *arena, const char *name, struct policy *policy,
                        struct berth_error *err);

/* The same for the profile under a system's own file. Refuses one that does not take the kind. */
int config_load_base(const struct config *config, const struct config_kind *kind,
                     const char *profile, struct policy *policy, struct berth_error *err);

/* Applies the rules of Volcano's dialect, whichever kind of file listed the actions and tiers. */
int config_finish_volcano(struct arena *arena, struct policy *policy, struct berth_error *err);

/* These read what berth's Policy spells as Volcano does: `metrics`, and a plugin's switches. */
int config_read_metrics(const struct config *config, struct policy *policy,
                        struct berth_error *err);
int config_read_switches(const struct config *config, const struct value *entry,
                         struct switches *out, struct berth_error *err);

/* Reads `resources`, which berth's Policy spells as Kueue's Configuration does. */
int config_read_resources(const struct config *config, struct policy *policy,
                          struct berth_error *err);

/* "FILE:LINE: KEY: what is wrong" */
#define config_fail(config, value, err, ...) \
    (config_format_error((config), (value), (err), __VA_ARGS__), BERTH_INVALID_ARGUMENT)
void config_format_error(const struct config *config, const struct value *value,
                         struct berth_error *err, const char *format, ...) PRINTF_LIKE(4);

/* Passes a value of that kind, and NULL. */
int config_expect(const struct config *config, const struct value *value, enum value_kind kind,
                  struct berth_error *err);

/* The member under key, which must be a scalar and must be there. */
int config_require_text(const struct config *config, const struct value *map, const char *key,
                        const char **out, struct berth_error *err);

/* Leaves *out alone if value is NULL. */
int config_read_bool(const struct config *config, const struct value *value, bool *out,
                     struct berth_error *err);

/* map, which may be NULL, must be a map with no other keys. keys ends with NULL. */
int config_check_keys(const struct config *config, const struct value *map, const char *const *keys,
                      struct berth_error *err);

/* Both strings must outlive the policy. */
void config_warn(struct arena *arena, struct policy *policy, const char *code, const char *message);

#endif
