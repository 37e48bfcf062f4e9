// cli/fix/apply.h: `--fix`: writes the fixes into their files, each in the encoding that it had.
#pragma once

#include "analyzer/core/report.h"

// `fixes` has FileFixes. A file that has changed since it was analysed is left alone, as a failure.
void fixes_apply(const GPtrArray *fixes, Report *report);
