// cli/output/progress.h: one line on standard error that says what a long run is doing.
#pragma once

#include <stdbool.h>

// Whether standard error is a terminal that can redraw a line.
bool progress_is_visible(void);

// Call it often. Nothing shows in the first second. NULL ends the activity and clears the line.
void progress_show(const char *activity);
