// analyzer/host/text.h: a string that a host put together, and where each part of it was written.
#pragma once

#include "analyzer/core/source.h"

// Stands for any number of bytes that are not known, as in the result of `sprintf("-DN=%d", n)`.
#define TEXT_HOLE "\x1a"

typedef struct {
    const char *bytes; // `length` of them, and a NUL.
    size_t length;
    const SourcePiece *pieces; // None where no origin is known.
    uint32_t piece_count;
} Text;

bool text_is_complete(const Text *text);
// All of a file, which must outlive the result.
const Text *text_of_source(Arena *arena, const Source *source);
// The same, but of a file that is written to be included as a string, in `NAME(...)` or `R"(...)"`, only what
// lies inside.
const Text *text_unwrapped(Arena *arena, const Source *source);
// The file of which `text` is an exact copy, or NULL.
const Source *text_whole_source(const Text *text);
// The file of which a piece is an exact copy, or NULL.
const Source *text_piece_file(const Text *text, uint32_t piece);
// Whether it may be the source of a program. It is quick, and errs towards yes.
bool text_may_hold_kernel(const Text *text);

// What would take a builder past this is left as a hole. No program is put together from more.
enum { MAX_JOINED_BYTES = 8 << 20, MAX_JOINED_PIECES = 1 << 18 };

typedef struct {
    GString *bytes;
    GArray *pieces; // Of SourcePiece.
} TextBuilder;

TextBuilder text_builder(void);
void text_builder_clear(TextBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextBuilder, text_builder_clear)

// Appends `length` bytes of `text` from `start`, with their origins.
void text_append(TextBuilder *builder, const Text *text, size_t start, size_t length);
// Appends bytes that are written nowhere, but computed at `origin`.
void text_append_computed(TextBuilder *builder, const char *bytes, size_t length, Loc origin);
void text_append_all(TextBuilder *builder, const Text *text);
void text_append_hole(TextBuilder *builder);

// Valid until the builder changes.
Text text_view(const TextBuilder *builder);
const Text *text_finish(Arena *arena, const TextBuilder *builder);
