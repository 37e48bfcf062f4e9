// analyzer/host/interp/frameworks/mirrors.h: the API under other names. A program that loads OpenCL when it
// starts calls it through pointers, which are variables or the fields of a table.
#pragma once

#include "analyzer/host/interp/library_model.h"

// Turns each call of `unit` that goes through such a pointer into a call of the API's own function. The
// evidence is a prototype that fits, together with the pointer's name, its type's name, or the string with
// which it is loaded anywhere in the unit.
void mirrors_bind(const Unit *unit);
// The function of the API whose name `name` ends in, after a prefix: `app_clFinish`, `pclFinish`; or NULL.
const ApiCall *mirrored_call(const char *name);
// For a function out of sight that has such a name. False if it has none, or other arguments.
bool mirror_call(Machine *machine, const Function *function, const Call *call, Value *result);
