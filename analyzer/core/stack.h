// analyzer/core/stack.h: room for the recursion that deeply nested source takes, in clang and in our code.
#pragma once

#include <stdbool.h>

// Returns when `function` has. A caller that is on the large stack already stays there.
void call_on_large_stack(void *(*function)(void *), void *data);

// Whether a fault at `address` means that the caller's large stack is full. Safe in a signal handler.
bool stack_ends_at(const void *address);
