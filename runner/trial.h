// runner/trial.h: one launch with all its data, ready for a device.
// The data depends only on the kernel, the launch, the seed and the signs, so a trial can be repeated.
#pragma once

#include "runner/contents.h"
#include "runner/ensure.h"
#include "runner/footprint.h"
#include "runner/hints.h"

// What is known of a pointer parameter beyond its bytes.
typedef struct {
    bool is_inferred; // It has no `arg`, so its size and contents come from the kernel's accesses.
    bool is_guessed;  // Those gave no bound.
    bool is_poisoned; // It is only written, and starts as POISON_BYTE.
} BufferOrigin;

typedef struct {
    const Function *kernel;
    const Hints *hints;
    Launch launch;               // With the size of every buffer.
    BufferOrigin *origins;       // For each parameter.
    const Footprint *footprints; // Likewise; NULL if every pointer has an `arg`.
    BufferContents *contents;    // Likewise. A local buffer has none.
    Signs signs;
    bool heeds_signs; // Other signs would give other data.
} Trial;

typedef struct {
    uint64_t buffer_bytes; // The most in one buffer.
    // For following the kernel's accesses, and for each element of a buffer that is sized by them.
    int64_t steps_left;
} TrialLimits;

// Sizes the buffers. NULL, and `problem` says why, if the launch cannot be made.
Trial *trial_new(Arena *arena, const Function *kernel, const Hints *hints, const Launch *launch,
                 TrialLimits *limits, const char **problem);

// Sets every buffer's `before`. False, and `problem` says why, if an `arg` gives no values.
bool trial_fill(Trial *trial, Arena *arena, uint64_t seed, Signs signs, const char **problem);

// Whether it points to global or constant memory.
bool param_is_buffer(const Variable *param);
// What a pointer parameter's length counts: bytes, where its type has no size.
const Type *param_element(const Variable *param);
// Whether the condition reads the buffer, before or after the launch.
bool ensure_uses(const Ensure *ensure, const Variable *buffer);
