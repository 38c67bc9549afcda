/* Cells of CSV on stdout. Users' text stays text, in a spreadsheet too. */
#ifndef BERTH_CLI_CSV_H
#define BERTH_CLI_CSV_H

void csv_text(const char *text);

/* With the comma before it. */
void csv_next_text(const char *text);

#endif
