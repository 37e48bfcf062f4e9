// analyzer/host/interp/linker.h: the units of a host program, linked by name, and what can be seen of them
// without following them. It starts as one unit, and others are added when something in them is needed.
#pragma once

#include "analyzer/host/options.h"

typedef struct Linker Linker;

Linker *linker_new(Arena *arena, const HostOptions *options);
// False if it was there already.
bool linker_add(Linker *linker, const Unit *unit);
// Counts as users of the API the functions of `unit` that reach it only through files that are not there yet.
void linker_look_ahead(Linker *linker, const Unit *unit);

// The function with a body that `function` stands for; itself if there is none.
const Function *linker_function(const Linker *linker, const Function *function);
// Of Variable: one for each global, however many units declare it.
const GPtrArray *linker_globals(const Linker *linker);
// The one of those that `variable` stands for. Any other variable stands for itself.
const Variable *linker_variable(const Linker *linker, const Variable *variable);
// The declaration that gives a global its first value; an `extern` one if there is no other.
const Variable *linker_definition(const Linker *linker, const Variable *global);

// Whether it calls OpenCL, directly or through others.
bool linker_uses_api(const Linker *linker, const Function *function);
bool linker_calls(const Linker *linker, const Function *function);
// Whether any function may change the global.
bool linker_writes(const Linker *linker, const Variable *global);

// Whether an object of `type` holds a handle, in itself or behind a pointer or two.
bool type_leads_to_handle(const Type *type);
// Whether it holds characters, or a list of strings.
bool type_holds_text(const Type *type);
