// analyzer/frontend/target/dialect.h: what vendors' compilers read and clang cannot: the constraints of their
// `asm`, the lanes `.sg` to `.sv`, and channels and pipes at program scope. Clang is given a text of the same
// length in which each is respelt, as a word that the target's declarations define.
#pragma once

#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/target/words.h"

// One token among its neighbours.
typedef struct {
    Token previous, token, next;
    int braces, brackets;
    int members_at; // The value of `braces` among the members of the struct in hand, or 0.
    bool is_in_directive, opens_struct;
} DialectScan;

DialectScan dialect_scan_start(const char *text);
void dialect_scan_step(DialectScan *scan);

// The letter of the operand's constraint that the token is, or NULL.
const char *dialect_constraint(const DialectScan *scan);
// WORD_CHANNEL or WORD_PROGRAM_PIPE, if the token starts the declaration of one; else NULL.
const char *dialect_keyword(const DialectScan *scan);
// Whether the token may be the name of a macro, of a member, or of something at file scope.
bool dialect_may_declare(const DialectScan *scan);
// Whether it is in capitals, and starts a declaration at file scope that has no type.
bool dialect_is_bare_use(const DialectScan *scan);

typedef struct {
    const Target *target;
    const ProgramWords *words;
} Dialect;

// `text` itself if it needs no change.
const char *dialect_respell(Arena *arena, const Dialect *dialect, const char *text, size_t length);
