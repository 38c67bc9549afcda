/* The files of the web page, and Chart.js, as they were at the build. */
#ifndef BERTH_SERVICE_PAGE_FILES_H
#define BERTH_SERVICE_PAGE_FILES_H

/* By its name without a folder. NULL if there is none. */
const char *page_file(const char *name);

#endif
