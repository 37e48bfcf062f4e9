// analyzer/kernel/prover/print.h: a trace's terms, accesses and queries as text, for `--dump`.
// A prime marks what belongs to the second work-item. `i1` counts the rounds of a loop, and `f1` is a value
// that the prover does not look into. Text past a few lines is cut off with "...".
#pragma once

#include "analyzer/kernel/prover/query.h"

typedef struct TracePrinter TracePrinter;

TracePrinter *trace_printer_new(const Trace *trace, const Function *kernel);

// The lines of `--dump=accesses`.
void print_accesses(TracePrinter *printer, GString *out);
// `LEAD: race in a group on 'a' at 3:5 and 3:12`, and if `is_whole` the formulas below it.
void print_query(TracePrinter *printer, GString *out, const char *lead, const Query *query, bool is_whole);
