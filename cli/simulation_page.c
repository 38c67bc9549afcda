/* The page is report/page.html, then Chart.js, the result as JSON, and report/page.js, which draws
 * it. So users' text reaches the page only as data. */
#include <stdlib.h>

#include "service/page_files.h"
#include "simulation_output.h"
#include "wire/json.h"

static const char page[] = {
#include "page.html.inc"
};

static const char script[] = {
#include "page.js.inc"
};

/* In JSON a "<" can only be in a string, where it could start "</script>". */
static void put_in_script(const char *json)
{
    for (; *json != '\0'; json++) {
        if (*json == '<')
            fputs("\\u003c", stdout);
        else
            putchar(*json);
    }
}

int simulation_page(const pb_simulation *simulation, struct berth_error *err)
{
    char *json = NULL;
    size_t size;
    FILE *stream = open_memstream(&json, &size);

    if (stream == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");

    int status = pb_write_text(stream, &simulation->base, PB_JSON_ONE_LINE, err);
    if (fclose(stream) != 0)
        status = error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
    if (status == BERTH_OK) {
        printf("%s<script>\n%s</script>\n", page, page_file("chart.min.js"));
        fputs("<script id=\"result\" type=\"application/json\">", stdout);
        put_in_script(json);
        printf("</script>\n<script>\n%s</script>\n", script);
    }
    free(json);
    return status;
}
