// analyzer/kernel/launch_text.h: a launch in words, for findings and dumps.
#pragma once

#include "analyzer/ir/ir.h"

// Appends "local size 8x2, global size 16x2, n = 5". A size that is not known is `?`. It names the known
// arguments that `relevant` picks by parameter, or with NULL all of them.
void launch_append_text(GString *text, const Function *kernel, const Launch *launch, const bool *relevant);

// Says where `param`, which shares memory with another, lies: "'in' and 'out' are one buffer".
void launch_append_sharing(GString *text, const Function *kernel, const Launch *launch, unsigned param);
