// analyzer/core/exhaustion.h: ends a process that cannot go on with one clear line, in place of a crash.
// Neither clang nor GLib returns an error when memory or the stack runs out, so nothing can be unwound.
#pragma once

#include <stdbool.h>

// Says `cause`, and ends the process. It may run in a signal handler, so it must not allocate.
typedef void GiveUp(const char *cause);

// From now on, `give_up` is called if memory or the large stack runs out.
void exhaustion_handle(GiveUp *give_up);
bool exhaustion_is_handled(void);

// Calls that function, or aborts if there is none.
_Noreturn void exhaustion_give_up(const char *cause);
_Noreturn void exhaustion_of_memory(void);
