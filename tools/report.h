/* What the reports of `profile`, `verify` and `compare` have in common. */
#ifndef BRISK_COMMAND_REPORT_H
#define BRISK_COMMAND_REPORT_H

#include "tools/summary.h"

/* Starts the report. Returns false if it has said that there is nothing to report. */
bool begin_report(FILE *to, const summary *s, bool as_json);

/* Opens a line's object in a JSON list, with its routine, shape, route and calls. */
void begin_json_line(FILE *to, const tally_line *l, bool has_shape, bool is_first);

#endif
