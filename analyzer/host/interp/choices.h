// analyzer/host/interp/choices.h: values that stand for one of several kernels or programs.
// A choice is a handle of its own. It is a pick if a condition in sight made it, so that each member is the
// value at some time. Picks are numbered, and the model is told which of them the current path may depend on.
#pragma once

#include "analyzer/host/interp/machine.h"

Choices *choices_new(Machine *machine);
void choices_begin_entry(Choices *choices, const Function *entry);
// Each event goes through these two, just before and just after it is sent.
void choices_before_event(Machine *machine, const ApiEvent *event);
void choices_after_event(Machine *machine, const ApiEvent *event);
// The current path is about to end the program, or to leave its entry point.
void choices_end_path(Machine *machine);

// OBJECT_KERNEL or OBJECT_PROGRAM, and for any other handle OBJECT_NONE.
ObjectKind choices_kind(const Choices *choices, Handle handle);
// Of Handle: the objects that it may be, none of them a choice. `handle` must have a kind.
const GArray *choices_members(const Choices *choices, Handle handle);
// Whether it may also be an object that is not known.
bool choices_is_open(const Choices *choices, Handle handle);
// A new choice among `handles`, which are of one kind. An open one has a 0 among them.
Handle choices_one_of(Machine *machine, const GArray *handles);
// For a call that makes a kernel by a name which a condition picks: makes each, and gives the pick of them.
bool choices_create_each(Machine *machine, const ApiCall *row, const Call *call, Value *result);
// Of Handle: the kernels that may have been launched, in order.
const GArray *choices_launched(const Choices *choices);
// Whether the latest run of some entry point has set an argument of a kernel that is not known.
bool choices_have_stray_args(const Choices *choices);

// python/object.c: what a string or an open file holds, or NULL; and gives a pick what its members share.
const Text *python_text_of(const Machine *machine, Value value);
void python_pick(Machine *machine, Handle pick, Handle member);
