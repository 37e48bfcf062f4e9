// cli/process.h: what the process inherits, put right before any work is done.
#pragma once

// A full disk and a closed pipe become errors that a write returns, and children can be waited for.
void process_set_signals(void);

// Drops the entries of PATH that start from the working directory, where a stranger's `python3` may lie.
void process_drop_relative_search_paths(void);
