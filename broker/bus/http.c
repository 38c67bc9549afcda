#include "bus/http.h"

#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "wire/json_printer.h"

const char *http_header(const struct http_request *request, const char *name)
{
    for (size_t i = 0; i < request->headers.count; i++) {
        if (strcasecmp(request->headers.items[i].name, name) == 0)
            return request->headers.items[i].value;
    }
    return NULL;
}

bool http_value_is(const char *value, const char *word)
{
    const size_t length = strlen(word);

    return value != NULL && strcspn(value, " \t;") == length &&
           strncasecmp(value, word, length) == 0;
}

bool http_accepts_gzip(const struct http_request *request)
{
    const char *list = http_header(request, "Accept-Encoding");
    char *rest = arena_strdup(request->arena, list != NULL ? list : "");

    for (const char *item; (item = strsep(&rest, ",")) != NULL;) {
        const char *weight = strcasestr(item, "q=");

        if (http_value_is(item + strspn(item, " \t"), "gzip"))
            return weight == NULL || strtod(weight + strlen("q="), NULL) > 0;
    }
    return false;
}

void http_add_header(struct http_response *response, const char *name, const char *value)
{
    size_t at = 0;

    while (response->headers[at].name != NULL) {
        at++;
        BERTH_ASSERT(at < COUNT_OF(response->headers));
    }
    response->headers[at] = (struct http_field){name, value};
}

static const struct {
    const char *code;
    uint16_t status;
} failures[] = {
    [BERTH_CANCELLED] = {"canceled", 499},
    [BERTH_INVALID_ARGUMENT] = {"invalid_argument", 400},
    [BERTH_DEADLINE_EXCEEDED] = {"deadline_exceeded", 504},
    [BERTH_NOT_FOUND] = {"not_found", 404},
    [BERTH_ALREADY_EXISTS] = {"already_exists", 409},
    [BERTH_PERMISSION_DENIED] = {"permission_denied", 403},
    [BERTH_RESOURCE_EXHAUSTED] = {"resource_exhausted", 429},
    [BERTH_FAILED_PRECONDITION] = {"failed_precondition", 400},
    [BERTH_ABORTED] = {"aborted", 409},
    [BERTH_OUT_OF_RANGE] = {"out_of_range", 400},
    [BERTH_UNIMPLEMENTED] = {"unimplemented", 501},
    [BERTH_INTERNAL] = {"internal", 500},
    [BERTH_UNAVAILABLE] = {"unavailable", 503},
    [BERTH_DATA_LOSS] = {"data_loss", 500},
    [BERTH_UNAUTHENTICATED] = {"unauthenticated", 401},
};

const char *http_code_name(int status)
{
    BERTH_ASSERT((size_t)status < COUNT_OF(failures) && failures[status].code != NULL);
    return failures[status].code;
}

static void print_failure(struct printer *printer, const void *context)
{
    const struct berth_error *err = context;

    printer_open(printer, "{}");
    printer_member(printer, "code", failures[err->status].code);
    printer_member(printer, "message", err->message);
    printer_close(printer, "{}");
}

void http_describe_failure(struct arena *arena, const struct berth_error *err,
                           struct http_response *response)
{
    enum {
        FIRST_FAILURE_STATUS = 400
    };

    BERTH_ASSERT((size_t)err->status < COUNT_OF(failures) && failures[err->status].code != NULL);
    if (response->status < FIRST_FAILURE_STATUS)
        *response = (struct http_response){failures[err->status].status};
    if (err->status == BERTH_UNAUTHENTICATED)
        http_add_header(response, "WWW-Authenticate", "Bearer");
    if (printer_capture(arena, print_failure, err, &response->body, NULL) == BERTH_OK)
        response->content_type = "application/json";
}
