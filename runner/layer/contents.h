// runner/layer/contents.h: which arguments of a call point to something that is recorded with it.
#pragma once

#include "analyzer/host/api.h"

enum { MAX_VALUE_BYTES = 256, MAX_PROPERTIES = 32 };

typedef enum {
    CONTENTS_NONE,
    CONTENTS_TEXT,       // A string.
    CONTENTS_SOURCE,     // All of a program's strings, joined.
    CONTENTS_VALUE,      // A kernel argument's bytes, if there are at most MAX_VALUE_BYTES.
    CONTENTS_HANDLES,    // As many as `count` says.
    CONTENTS_NUMBERS,    // 64-bit: as many as `count` says, or else `length`.
    CONTENTS_PROPERTIES, // Keys and values, up to a key of 0.
    CONTENTS_FORMAT,     // Two 32-bit numbers.
} ContentsKind;

typedef struct {
    ContentsKind kind;
    Role count;
    unsigned length;
} Contents;

static inline Contents contents_of(Role role) {
    static const Contents table[] = {
        [ROLE_NAME] = {CONTENTS_TEXT, ROLE_END, 0},
        [ROLE_OPTIONS] = {CONTENTS_TEXT, ROLE_END, 0},
        [ROLE_SOURCE] = {CONTENTS_SOURCE, ROLE_SOURCE_COUNT, 0},
        [ROLE_VALUE] = {CONTENTS_VALUE, ROLE_SIZE, 0},
        [ROLE_WAIT_LIST] = {CONTENTS_HANDLES, ROLE_WAIT_COUNT, 0},
        [ROLE_OBJECTS] = {CONTENTS_HANDLES, ROLE_OBJECT_COUNT, 0},
        [ROLE_GLOBAL_OFFSET] = {CONTENTS_NUMBERS, ROLE_DIMENSIONS, 0},
        [ROLE_GLOBAL_SIZE] = {CONTENTS_NUMBERS, ROLE_DIMENSIONS, 0},
        [ROLE_LOCAL_SIZE] = {CONTENTS_NUMBERS, ROLE_DIMENSIONS, 0},
        [ROLE_RANGE] = {CONTENTS_NUMBERS, ROLE_END, 2},
        [ROLE_ORIGIN] = {CONTENTS_NUMBERS, ROLE_END, 3},
        [ROLE_TARGET_ORIGIN] = {CONTENTS_NUMBERS, ROLE_END, 3},
        [ROLE_REGION] = {CONTENTS_NUMBERS, ROLE_END, 3},
        [ROLE_SHAPE] = {CONTENTS_NUMBERS, ROLE_END, SHAPE_ITEM_COUNT},
        [ROLE_PROPERTIES] = {CONTENTS_PROPERTIES, ROLE_END, 0},
        [ROLE_FORMAT] = {CONTENTS_FORMAT, ROLE_END, 2},
    };
    return (size_t)role < sizeof table / sizeof *table ? table[role] : table[ROLE_END];
}
