/* The addresses of sockets and of Redis. Nothing here connects to them. */
#include "bus/endpoint.h"
#include "ledger/redis_url.h"
#include "support.h"

SUITE(addresses);

static const char *or_dash(const char *text)
{
    return text != NULL ? text : "-";
}

Test(addresses, redis_urls_are_taken_apart)
{
    static const struct {
        const char *url;
        const char *parts; /* place, port, user, password, database */
    } cases[] = {
        {"redis://cache", "cache 6379 - - 0"},
        {"redis://cache:7000/", "cache 7000 - - 0"},
        {"redis://[::1]:7000/12", "::1 7000 - - 12"},
        {"redis://secret@cache", "cache 6379 - secret 0"},
        {"redis://:secret@cache/1", "cache 6379 - secret 1"},
        {"redis://me:secret%3a@/:%@cache", "cache 6379 me secret:@/:% 0"},
        {"redis://:secret?@cache?db=4", "cache 6379 - secret? 4"},
        {"unix:///run/a@b/redis.sock", "/run/a@b/redis.sock 0 - - 0"},
        {"unix://:secret@redis.sock?db=2", "redis.sock 0 - secret 2"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct redis_url url;

        cr_assert_eq(redis_url_parse(&test_arena, cases[i].url, &url, NULL), BERTH_OK);
        cr_expect_str_eq(arena_printf(&test_arena, "%s %d %s %s %d",
                                      url.path != NULL ? url.path : url.address.host,
                                      url.address.port, or_dash(url.login.user),
                                      or_dash(url.login.password), url.database),
                         cases[i].parts);
        cr_expect_null(strstr(url.shown, "secret"));
    }
}

Test(addresses, a_sentinel_url_has_two_logins)
{
    struct redis_url url;

    cr_assert_eq(redis_url_parse(&test_arena,
                                 "redis+sentinel://me:secret@one,[::1]:7000/my%20name/3?prefix=a:b"
                                 "&replicas=2&sentinel_user=you&sentinel_password=secret%26",
                                 &url, NULL),
                 BERTH_OK);
    cr_assert_eq(url.sentinels.count, 2);
    cr_expect(redis_address_equal(&url.sentinels.items[0], &(struct redis_address){"one", 26379}));
    cr_expect(redis_address_equal(&url.sentinels.items[1], &(struct redis_address){"::1", 7000}));
    cr_expect_str_eq(arena_printf(&test_arena, "%s, %d, %s, %d, %s %s, %s %s", url.primary_name,
                                  url.database, url.prefix, url.replicas, url.login.user,
                                  url.login.password, url.sentinel_login.user,
                                  url.sentinel_login.password),
                     "my name, 3, a:b, 2, me secret, you secret&");
    cr_expect_str_eq(url.shown, "redis+sentinel://one,[::1]:7000/my%20name");
}

Test(addresses, a_bad_redis_url_is_refused_without_its_password)
{
    const struct {
        const char *url;
        const char *cause;
    } cases[] = {
        {":secret@cache", "starts with"},
        {"rediss://:secret@cache", "TLS"},
        {"redis://:secret@", "no host"},
        {"redis://cache:secret", "port"},
        {"redis://cache:65536", "port"},
        {"redis://cache/-1", "database"},
        {"redis://one,two", "several hosts"},
        {"redis://cache?prefix=", "no value"},
        {"redis://cache?prefix=a%7Db", "prefix"},
        {"redis://cache?prefix=%25s", "prefix"},
        {arena_printf(&test_arena, "redis://cache?prefix=%s", repeated("a", 65)), "prefix"},
        {arena_printf(&test_arena, "redis://%s", repeated("a", 256)), "255 bytes"},
        {"redis://cache?replicas=all", "replicas"},
        {"redis://cache?sentinel_password=secret", "option"},
        {"redis+sentinel://one,two", "primary's name"},
        {"redis+sentinel://one,/name", "no host"},
        {"redis+sentinel://one/name?sentinel_password=a@secret/b", "%40"},
        {"unix://redis.sock?password=secret", "option"},
        {arena_printf(&test_arena, "unix://%s", repeated("/folder", 20)), "107 bytes"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct redis_url url;
        struct berth_error err;

        cr_assert_eq(redis_url_parse(&test_arena, cases[i].url, &url, &err),
                     BERTH_INVALID_ARGUMENT);
        expect_contains(err.message, cases[i].cause);
        cr_expect_null(strstr(err.message, "secret"));
    }
}

Test(addresses, endpoints_know_whether_they_are_on_loopback)
{
    static const struct {
        const char *url;
        bool loopback;
    } cases[] = {
        {"tcp://127.0.0.1:7400", true}, {"tcp://127.8.9.1:0", true}, {"tcp://[::1]:65535", true},
        {"tcp://0.0.0.0:1", false},     {"tcp://[::]:1", false},     {"tcp://192.0.2.127:1", false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct endpoint endpoint;

        cr_assert_eq(endpoint_parse(cases[i].url, &endpoint, NULL), BERTH_OK);

        const struct endpoint_url url = endpoint_format(&endpoint);
        cr_expect_str_eq(url.text, cases[i].url);
        cr_expect_eq(endpoint_is_loopback(&endpoint), cases[i].loopback, "%s", cases[i].url);
    }
}

Test(addresses, malformed_endpoints_are_refused)
{
    static const char *const urls[] = {
        "",
        "host:1",
        "tcp://host",
        "tcp://:1",
        "tcp://host:",
        "tcp://host:65536",
        "tcp://host:1/",
        "tcp://a b:1",
    };

    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        struct endpoint endpoint;

        cr_expect_eq(endpoint_parse(urls[i], &endpoint, NULL), BERTH_INVALID_ARGUMENT, "%s",
                     urls[i]);
    }
}
