// analyzer/frontend/directive/lists.h: `distinct(buf)` and `sorted(buf)` in an `assume`.
#pragma once

#include "analyzer/frontend/directive/directive.h"

// Splits the text of an `assume` at its outermost `&&`s into claims about lists and other operands.
bool assume_split(Arena *arena, Phrase text, Directive *directive, GError **error);

// Whether `claim` can be made of `param`: a buffer of numbers that `kernel` only reads.
bool list_claim_check(const ListClaim *claim, const Function *kernel, const Variable *param, GError **error);
