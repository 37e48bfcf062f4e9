// analyzer/host/signature_stability.h: which parameters of a kernel stay as they are however it is
// preprocessed. The IR shows one outcome of the preprocessor, so only the text can tell. It is used to
// silence, never to report.
#pragma once

#include "analyzer/ir/unit.h"

// The members are as in Signature.
typedef struct {
    const bool *is_stable, *is_stable_element;
    bool has_stable_count;
} SignatureStability;

// `is_fixed` says that nothing in the kernel can change, which spares reading its text.
SignatureStability signature_stability(Arena *arena, const Function *kernel, bool is_fixed);

bool seems_to_hold_kernel(const char *text);
// How often the text seems to declare a kernel of this name, in any branch of any `#if`.
unsigned count_declarations(const Source *source, const char *name);
