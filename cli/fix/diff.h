// cli/fix/diff.h: `--diff`: the fixes as a unified diff, as `patch -p1` reads it.
#pragma once

#include "cli/options/options.h"
#include "cli/output/printer.h"

// `fixes` has FileFixes. A file gets their exact bytes; a terminal or a pipe gets them escaped.
void fixes_show(const Printer *printer, const Options *options, const GPtrArray *fixes, Report *report);
