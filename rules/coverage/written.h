// rules/coverage/written.h: a source's code as it is written, in every arm of every `#if`.
// No condition is evaluated, but for `#if 0`, whose code is taken for a comment. An arm counts as left out
// when nothing in the IR comes from it.
#pragma once

#include "analyzer/core/report.h"
#include "analyzer/frontend/lexer.h"

typedef struct ConditionalArm ConditionalArm;
struct ConditionalArm {
    ConditionalArm *outer; // NULL at the top.
    Loc *whole;            // From the `#if` to the `#endif`. Its arms share it.
    Loc opening;           // The line of that `#if`.
    Loc directive;         // Its own `#if`, `#elif` or `#else` line.
    Loc extent;
    bool is_comment;
    bool holds_ir;
};

typedef struct {
    Token token;
    Loc loc;
    ConditionalArm *arm; // The innermost that holds it, or NULL.
} WrittenToken;

// Of WrittenToken: the tokens of the unit's source outside the preprocessor's lines. The caller frees it.
GArray *written_tokens(Arena *arena, const Unit *unit, Language language);

// The outermost arm around `token` that is left out, or NULL.
const ConditionalArm *written_left_out(const WrittenToken *token);
Gap *gap_of_arm(Report *report, const ConditionalArm *arm);
