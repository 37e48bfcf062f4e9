// analyzer/frontend/parse.h: a translation unit of libclang's, and the way from its places to ours.
#pragma once

#include "analyzer/ir/unit.h"

#include <clang-c/Index.h>

typedef struct Parse Parse;

Arena *parse_arena(const Parse *parse);
CXTranslationUnit parse_translation_unit(const Parse *parse);

// A place in a macro's body becomes the macro's use. A system header gives no place.
Loc parse_range(Parse *parse, CXSourceRange range);
// The token at `location`.
Loc parse_token(Parse *parse, CXSourceLocation location);
// Where `location` is written in a macro's body in one of the user's files, or NULL.
const Loc *parse_macro_body(Parse *parse, CXSourceLocation location);

// Copies `string` into the arena and disposes of it.
const char *parse_string(Parse *parse, CXString string);
