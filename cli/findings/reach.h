// cli/findings/reach.h: the text that an `ignore` comment applies to.
// It goes by tokens alone, so it holds for code that does not compile, and for what the IR leaves out.
#pragma once

#include "analyzer/ir/unit.h"

// `directive` lies in the comment. Gives the comment's own line if code comes before it there, and otherwise
// the next statement or function.
Loc reach_of_comment(Loc directive, Language language);
