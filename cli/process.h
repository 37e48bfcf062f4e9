// cli/process.h: how the process meets what would otherwise end it without a word.
#pragma once

typedef enum { STATUS_CLEAN, STATUS_FINDINGS, STATUS_NOT_DONE } ExitStatus;

// A full disk and a closed pipe become errors that a write returns, and children can be waited for.
// Running out of memory gives one line, and STATUS_NOT_DONE.
void process_prepare(void);
