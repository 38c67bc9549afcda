/* The web page: / and the files below /page/. They hold no data, and so need no token; the page
 * gets all that it shows by the calls of connect_route.c. */
#include "base/text.h"
#include "service/gateway.h"
#include "service/page_files.h"

#define FILES_PATH "/page/"

/* Nothing inline and nothing from elsewhere. With no trusted types, no string becomes markup. */
static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static const char *content_type_of(const char *name)
{
    static const struct {
        const char *ending;
        const char *type;
    } types[] = {
        {".css", "text/css; charset=utf-8"},
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *ending = strrchr(name, '.');

    for (size_t i = 0; ending != NULL && i < COUNT_OF(types); i++) {
        if (text_equal(ending, types[i].ending))
            return types[i].type;
    }
    return "text/plain; charset=utf-8";
}

static int send_file(const char *name, struct http_response *out, struct berth_error *err)
{
    const char *text = page_file(name);

    if (text == NULL)
        return error_set(err, BERTH_NOT_FOUND, "there is no such path");
    *out = (struct http_response){200, content_type_of(name), {strlen(text), (uint8_t *)text}};
    http_add_header(out, "Content-Security-Policy", content_policy);
    /* After an upgrade, a browser must not mix the files of two versions. */
    http_add_header(out, "Cache-Control", "no-cache");
    return BERTH_OK;
}

static int serve_index(const struct passage *passage, struct http_response *out,
                       struct berth_error *err)
{
    (void)passage;
    return send_file("index.html", out, err);
}

static int serve_file(const struct passage *passage, struct http_response *out,
                      struct berth_error *err)
{
    const char *name = passage->request->target + strlen(FILES_PATH);

    return send_file(arena_strndup(passage->arena, name, strcspn(name, "?")), out, err);
}

const struct route route_page = {"GET", "/", .serve = serve_index};

const struct route route_page_files = {"GET", FILES_PATH, .serve = serve_file};
