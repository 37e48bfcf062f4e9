// cli/findings/fingerprint.h: a name for a finding that survives moved lines and changed indentation.
#pragma once

#include "analyzer/core/report.h"

typedef struct Fingerprinter Fingerprinter;

Fingerprinter *fingerprinter_new(Arena *arena);

// `path` names the finding's file in a way that does not depend on the working directory.
// Give the findings in order: those on lines that read alike are told apart by counting them.
const char *fingerprinter_next(Fingerprinter *fingerprinter, const Finding *finding, const char *path);
