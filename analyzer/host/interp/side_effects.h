// analyzer/host/interp/side_effects.h: what a function or a loop may write, with all that it calls, read off
// its text. This is a flow-insensitive mod/ref analysis. It names variables, and describes what is written
// through pointers by its type alone, as C's rules of aliasing allow.
#pragma once

#include "analyzer/host/interp/linker.h"

// Each includes those before it.
typedef enum {
    WRITES_NOTHING,
    WRITES_NUMBERS,
    WRITES_CHARACTERS,
    WRITES_DATA, // Pointers and structs too, but no handle.
    WRITES_ANYTHING,
} WriteLevel;

typedef struct {
    const Variable *variable; // As the linker knows it.
    WriteLevel level;         // What is written to it by name.
    bool is_addressed;        // Its address is taken, so a write through a pointer may reach it.
    bool takes_reference;     // It may be given a pointer or a handle.
} VariableUse;

typedef struct {
    GArray *variables; // Of VariableUse: all that it mentions, in order. For a function, only static ones.
    WriteLevel through_pointers;
    bool gives_references;  // It may copy a pointer or a handle that it finds to where others can use it.
    bool calls_other_files; // It calls a function of the user's whose body is not in sight.
    bool may_do_anything;   // It calls through a pointer, or some of it did not compile.
} SideEffects;

typedef struct SideEffectTable SideEffectTable;

SideEffectTable *side_effect_table_new(Arena *arena, const Linker *linker);
// Call it when the linker gains a unit, which may define what was out of sight.
void side_effect_table_clear(SideEffectTable *table);

// `function` has a body.
const SideEffects *side_effects_of_function(SideEffectTable *table, const Function *function);
const SideEffects *side_effects_of_loop(SideEffectTable *table, const Stmt *loop);
