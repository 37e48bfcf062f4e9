// analyzer/frontend/diagnostics/table.h: what each of clang's messages means, and how to mend its fault.
// libclang gives errors no ids, so the table goes by their words. language_rules_test.c holds it to them.
#pragma once

#include "analyzer/frontend/diagnostics/pending.h"

typedef struct {
    const char *pattern; // A glob over clang's message. The first row that matches is used.
    DiagnosticKind kind;
    const char *help;
    const char *message; // NULL where clang's own is clear.
    const char *cause;
    unsigned flags;
} MessageRow;

// NULL for a message that has no row.
const MessageRow *message_row_find(const char *words);
