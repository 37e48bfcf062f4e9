// cli/index/word_set.h: which words a file may have, in about three bytes a word.
// It is made from the file's bytes without a lexer, so comments count too. A word that is there is always
// found, and about one look-up in 10,000 finds one that is not.
#pragma once

#include "cli/project/file_kind.h"

// A hash of its spelling. The index keeps names in no other form.
typedef uint64_t NameHash;

NameHash name_hash(const char *begin, const char *end);
NameHash name_hash_of(const char *text);
// For `name` as a member of the class or namespace `scope`.
NameHash name_hash_in(NameHash scope, NameHash name);

typedef struct {
    const uint16_t *slots;
    uint32_t slot_count;
} WordSet;

typedef enum {
    WORDS_ALL,
    // Those that open a string or a part of a path, and Python's attributes. They are much quicker to gather.
    WORDS_NAMED,
} WordChoice;

WordSet word_set_of(Arena *arena, const char *text, FileKind kind, WordChoice choice);
bool word_set_has(WordSet set, NameHash word);
