#include "analyzer/host/wrapped_source.h"

#include "analyzer/frontend/lexer.h"

Source *source_unwrap(Arena *arena, Source *file) {
    const Token first = lex_first(file->text, LANGUAGE_CXX), second = lex_next(first);
    const char *begin = NULL, *end = NULL, *rest = second.begin;
    if (first.kind == TOKEN_RAW_STRING) {
        token_raw_contents(first, &begin, &end);
    } else if (first.kind == TOKEN_IDENTIFIER && token_is(second, "(")) {
        rest = lex_skip_group(second.begin);
        begin = second.end;
        end = rest - 1;
    }
    // The file may end the declaration that includes it.
    const Token after = lex_first(rest, LANGUAGE_CXX);
    if (!begin || end < begin || *end != ')' ||
        (token_is(after, ";") ? lex_next(after) : after).kind != TOKEN_END)
        return file;
    Source *program = source_from_text(arena, file->path, begin, end - begin);
    program->pieces =
        arena_copy(arena, &(SourcePiece){.origin = loc_between(file, begin, end)}, 1, sizeof(SourcePiece));
    program->piece_count = 1;
    return program;
}
