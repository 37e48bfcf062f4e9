// runner/layer/pointee.h: which arguments of a call point to something that is recorded with it.
#pragma once

#include "analyzer/host/api.h"

enum { MAX_VALUE_BYTES = 256, MAX_PROPERTIES = 32 };
// Linux maps nothing below this, so a smaller pointer is a number that was passed by mistake.
enum { LOWEST_MAPPING = 1 << 16 };

typedef enum {
    POINTEE_NONE,
    POINTEE_TEXT,       // A string.
    POINTEE_SOURCE,     // All of a program's strings, joined.
    POINTEE_LINES,      // As many strings as `count` says, each followed by a newline.
    POINTEE_VALUE,      // A kernel argument's bytes, if there are at most MAX_VALUE_BYTES.
    POINTEE_HANDLES,    // As many as `count` says.
    POINTEE_NUMBERS,    // 64-bit: as many as `count` says, or else `length`.
    POINTEE_PROPERTIES, // Keys and values, up to a key of 0.
    POINTEE_FORMAT,     // Two 32-bit numbers.
} PointeeKind;

typedef struct {
    PointeeKind kind;
    Role count;
    unsigned length;
} Pointee;

static inline Pointee pointee_of(Role role) {
    static const Pointee table[] = {
        [ROLE_NAME] = {POINTEE_TEXT, ROLE_END, 0},
        [ROLE_OPTIONS] = {POINTEE_TEXT, ROLE_END, 0},
        [ROLE_SOURCE] = {POINTEE_SOURCE, ROLE_SOURCE_COUNT, 0},
        [ROLE_HEADER_NAMES] = {POINTEE_LINES, ROLE_OBJECT_COUNT, 0},
        [ROLE_VALUE] = {POINTEE_VALUE, ROLE_SIZE, 0},
        [ROLE_WAIT_LIST] = {POINTEE_HANDLES, ROLE_WAIT_COUNT, 0},
        [ROLE_OBJECTS] = {POINTEE_HANDLES, ROLE_OBJECT_COUNT, 0},
        [ROLE_GLOBAL_OFFSET] = {POINTEE_NUMBERS, ROLE_DIMENSIONS, 0},
        [ROLE_GLOBAL_SIZE] = {POINTEE_NUMBERS, ROLE_DIMENSIONS, 0},
        [ROLE_LOCAL_SIZE] = {POINTEE_NUMBERS, ROLE_DIMENSIONS, 0},
        [ROLE_RANGE] = {POINTEE_NUMBERS, ROLE_END, 2},
        [ROLE_ORIGIN] = {POINTEE_NUMBERS, ROLE_END, 3},
        [ROLE_TARGET_ORIGIN] = {POINTEE_NUMBERS, ROLE_END, 3},
        [ROLE_REGION] = {POINTEE_NUMBERS, ROLE_END, 3},
        [ROLE_IMAGE_DESC] = {POINTEE_NUMBERS, ROLE_END, IMAGE_DESC_FIELD_COUNT},
        [ROLE_PROPERTIES] = {POINTEE_PROPERTIES, ROLE_END, 0},
        [ROLE_FORMAT] = {POINTEE_FORMAT, ROLE_END, 2},
    };
    return (size_t)role < sizeof table / sizeof *table ? table[role] : table[ROLE_END];
}
