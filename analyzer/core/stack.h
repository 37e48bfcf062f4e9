// analyzer/core/stack.h: room for the recursion that deeply nested source takes, in clang and in our own
// code.
#pragma once

// Returns when `function` has. Under a cap on address space, it runs on the ordinary stack.
void call_on_large_stack(void *(*function)(void *), void *data);
