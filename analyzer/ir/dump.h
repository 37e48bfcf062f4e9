// analyzer/ir/dump.h: the IR as text, for `--dump=ir` and for tests. The same IR always gives the same text.
// Expressions are in prefix form, with the type that an operator works on: `(lt.u32 (cast.u32 i) n)`.
// A loaded variable is its bare name, and other loads are `(load PLACE)`. The caller frees the text.
#pragma once

#include "analyzer/ir/unit.h"

char *dump_unit(const Unit *unit);
char *dump_expr(const Expr *expr);
