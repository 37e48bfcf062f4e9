// analyzer/core/edit.h: changes to a text.
// A list of edits is a GArray of Edit, by rising offset in the original text. No two of them touch.
#pragma once

#include "analyzer/core/source.h"

// Puts `text` in place of the bytes from `begin` up to `end`.
typedef struct {
    uint32_t begin, end;
    const char *text;
} Edit;

// One way in which a rule would mend a finding. Nothing has checked it yet.
typedef struct {
    const char *file;
    Edit edits[2]; // By rising offset.
    unsigned count;
} Proposal;

GArray *edits_new(Arena *arena);
GArray *edits_copy(Arena *arena, const GArray *edits);

// Adds an edit of the text that `edits` give. False if it crosses the border of one of them.
bool edits_add(Arena *arena, GArray *edits, Edit edit);
// Joins two lists of edits of one text, and takes those that are in both once. NULL if they clash.
GArray *edits_merge(Arena *arena, const GArray *some, const GArray *others);

// Where a byte of the edited text was. New text counts as being at the start of what it replaces.
uint32_t edits_origin(const GArray *edits, uint32_t offset);
Source *edits_apply(Arena *arena, const Source *source, const GArray *edits);
