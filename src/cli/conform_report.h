/* The reports of `orrery conform`. */
#pragma once

#include "cli/conform_summary.h"

/* For the terminal: what the probes found; one file's cases; and all but the last line. */
void conform_report_needs(Buffer *out, const Needs *needs, bool is_verbose);
void conform_report_file(Buffer *out, const Pile *file, bool is_verbose);
void conform_report_summary(Buffer *out, const ConformSummary *summary);

typedef void ConformWriter(Arena *arena, const ConformSummary *summary, FILE *file);
ConformWriter conform_write_junit;
ConformWriter conform_write_json;
ConformWriter conform_write_page;
