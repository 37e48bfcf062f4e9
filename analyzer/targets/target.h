// analyzer/targets/target.h: a kind of device that kernels are checked for: one of data/, or a device in a
// file that `clcheck devices --format json` wrote. A build names its target in a flag, `--target=NAME`, which
// is for no compiler. Targets last as long as the process.
#pragma once

#include "analyzer/targets/extensions.h"

#include <stdint.h>

#define TARGET_FLAG "--target="

// Each is 0 where there is none, or it is not known.
typedef struct {
    uint64_t work_group_size, local_memory_bytes, constant_buffer_bytes, parameter_bytes;
} TargetLimits;

typedef struct Target {
    const char *name, *description;
    const char *flag;
    const char *digest;          // Of the file that it was read from; empty for a built-in one.
    GPtrArray *macros;           // `NAME=VALUE`
    GPtrArray *extensions;       // Of KnownExtension. One whose functions are not known is left out.
    uint32_t sub_group_sizes;    // Powers of two, joined by `|`; 0 for any.
    const char *asm_constraints; // The letters that it adds to clang's.
    bool has_asm_keyword, has_sub_groups_without_pragma;
    TargetLimits limits;
} Target;

// Of Target: the built-in ones, `generic` first.
const GPtrArray *targets_all(void);
const Target *target_generic(void);

// Adds the built-in target of that name, or the devices of the file at that path.
bool targets_add_named(GPtrArray *targets, const char *name, GError **error);
// The one whose `flag` this is.
const Target *target_of_flag(const char *flag, GError **error);
// The one that the last such flag names, or NULL.
const Target *target_in_flags(const char *const *flags);
// `flags`, which may be NULL, with the target's flag at their end in place of any other. With no target they
// are fit for a compiler.
const char *const *flags_with_target(Arena *arena, const char *const *flags, const Target *target);

bool target_has_extension(const Target *target, const char *name);
// Whether it is a macro of any target or extension, which no build gives.
bool targets_own_macro(const char *name);
bool target_defines(const Target *target, const char *name);
