// cli/output/excerpt.h: the lines of source that a finding names, with its ranges marked beneath them.
#pragma once

#include "cli/output/printer.h"

// The columns that the finding's line numbers need.
unsigned excerpt_gutter(const Finding *finding);
void excerpt_write(const Printer *printer, const Finding *finding);

// As much of `file:line:column` as is known.
char *position_name(const Position *position);
