// cli/findings/ignore_scope.h: the text that an `ignore` comment applies to.
// It goes by tokens alone, so it holds for code that does not compile, and for what the IR leaves out.
#pragma once

#include "analyzer/frontend/directive/directive.h"

// Gives the comment's own line if code comes before it there, and otherwise
// the next statement or function.
Loc ignore_scope(Phrase phrase, Language language);
