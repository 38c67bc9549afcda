#include "bridge/bus_config.h"

#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "base/vector.h"
#include "process/lines.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
#define BLANKS " \t"

enum {
    NAME_LIMIT = 64
};

const char *const topic_words[TOPIC_COUNT] = {
    [TOPIC_SNAPSHOTS] = "snapshots",
    [TOPIC_OUTCOMES] = "outcomes",
    [TOPIC_DECISIONS] = "decisions",
    [TOPIC_DEAD_LETTERS] = "dead-letters",
};

static const struct bus_driver *const drivers[] = {
#ifdef BERTH_WITH_NATS
    &nats_driver,
#endif
#ifdef BERTH_WITH_KAFKA
    &kafka_driver,
#endif
#ifdef BERTH_WITH_MQTT
    &mqtt_driver,
#endif
    NULL,
};

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && strchr(BLANKS, text[length - 1]) != NULL)
        text[--length] = '\0';
    return text + strspn(text, BLANKS);
}

const char *bus_config_kind(const char *scheme)
{
    return text_equal(scheme, "mqtts") ? "mqtt" : scheme;
}

static int refuse_scheme(const char *scheme, struct berth_error *err)
{
    const char *kind = bus_config_kind(scheme);

    if (words_include("nats kafka mqtt", kind))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "this berth was built without %s; build it with -D%s=enabled", kind, kind);
    return error_set(err, BERTH_INVALID_ARGUMENT,
                     "a bus's URL starts with nats://, kafka://, mqtt:// or mqtts://");
}

/* Some libraries take a missing host for this machine's. A scheme before each server and a slash
 * after it are dropped, since other clients' settings have them. */
static int read_servers(struct arena *arena, const char *list, struct bus_config *config,
                        struct berth_error *err)
{
    const char *scheme = arena_printf(arena, "%s://", config->scheme);
    struct text address = {.arena = arena};

    for (char *rest = arena_strdup(arena, list); rest != NULL;) {
        const char *server = trim(strsep(&rest, ","));
        if (text_starts_with(server, scheme))
            server += strlen(scheme);

        const size_t length = strspn(server, NAME_CHARACTERS ".:[]");
        if (length == 0 || server[0] == ':')
            return error_set(err, BERTH_INVALID_ARGUMENT, "the URL has no host");
        if (server[length] != '\0' && !text_equal(server + length, "/"))
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "the URL has only HOST:PORT; the rest belongs in --bus-settings");
        text_printf(&address, "%.*s%s", (int)length, server, rest != NULL ? "," : "");
    }
    config->address = text_string(&address);
    return BERTH_OK;
}

int bus_config_read_url(struct arena *arena, const char *url, struct bus_config *config,
                        const struct bus_driver **driver, struct berth_error *err)
{
    const char *mark = strstr(url, "://");

    if (mark == NULL)
        return refuse_scheme("", err);
    if (strchr(url, '@') != NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "credentials belong in --bus-settings, not in the URL");
    config->scheme = arena_strndup(arena, url, (size_t)(mark - url));

    for (size_t i = 0; drivers[i] != NULL; i++) {
        if (words_include(drivers[i]->schemes, config->scheme)) {
            *driver = drivers[i];
            return read_servers(arena, url, config, err);
        }
    }
    return refuse_scheme(config->scheme, err);
}

int bus_config_read_name(struct arena *arena, const char *name, const struct bus_driver *driver,
                         struct bus_config *config, struct berth_error *err)
{
    const size_t length = strspn(name, NAME_CHARACTERS);

    if (length == 0 || length > NAME_LIMIT || name[length] != '\0')
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a bridge's name has 1 to %d letters, digits, '-' and '_'", NAME_LIMIT);
    config->name = name;
    for (enum bus_topic topic = 0; topic < TOPIC_COUNT; topic++)
        config->topics[topic] =
            arena_printf(arena, "%s%c%s", name, driver->separator, topic_words[topic]);
    return BERTH_OK;
}

int bus_config_read_settings(struct arena *arena, const char *path, struct bus_config *config,
                             struct berth_error *err)
{
    VECTOR(struct bus_pair) settings = {0};
    struct lines lines;

    if (access(path, R_OK) != 0) /* what names no file may be a secret, so it is not repeated */
        return error_set(err, BERTH_INVALID_ARGUMENT, "cannot open the file: %s", strerror(errno));
    TRY(lines_read(arena, path, &lines, err));
    for (char *line; (line = lines_take(&lines)) != NULL;) {
        char *value = trim(line);
        if (value[0] == '\0' || value[0] == '#')
            continue;

        /* The line is not quoted: it may be a password. One in base64 may end in '='. */
        const char *name = trim(strsep(&value, "="));
        const bool has_name = name[0] != '\0' && name[strspn(name, NAME_CHARACTERS ".")] == '\0';
        const bool has_value = value != NULL && value[strspn(value, "=")] != '\0';
        if (!has_name || !has_value)
            return error_set(err, BERTH_INVALID_ARGUMENT, "%s:%zu: expected NAME=VALUE", path,
                             lines.number);
        VECTOR_PUSH(arena, &settings, (struct bus_pair){name, trim(value)});
    }
    config->settings = settings.items;
    config->setting_count = settings.count;
    return BERTH_OK;
}
