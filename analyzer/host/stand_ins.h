// analyzer/host/stand_ins.h: lets the interpreter follow a host without the text of its kernel files.
// It is given a stand-in for each, which shares only the file's shape: its rough length, and whether it seems
// to hold a kernel. So its events hold for any file of that shape, and name the file in place of its text.
// A host that looks into a stand-in, cuts it short or computes with its length refutes the abstraction, and
// is then followed again with the real files. None of this depends on whether there is a cache.
#pragma once

#include "analyzer/host/event.h"
#include "analyzer/ir/ir.h"

// What a stand-in is filled with. In a text that names a file, it is the one byte of that file's piece.
#define STAND_IN_BYTE '\x1c'

typedef struct StandIns StandIns;

StandIns *stand_ins_new(Arena *arena);

// 0 for a file that has no stand-in.
unsigned stand_in_shape(const Source *file);
uint32_t stand_in_length(unsigned shape);

// These three are for the interpreter, and accept NULL for `stand_ins`.

// As source_load, but it may give a stand-in. The file's text is then left out of the file trace.
const Source *stand_ins_load(StandIns *stand_ins, Arena *arena, const char *path);
// The host has the length of a string, which may hold stand-ins.
void stand_ins_see_length(StandIns *stand_ins, const char *bytes, size_t length);
// The host computes `lhs op rhs`. False if the result depends on the length of a file in any way but by
// being another length. INT64_MIN stands for an operand that is not known.
bool stand_ins_allow(StandIns *stand_ins, BinaryOp op, int64_t lhs, int64_t rhs);

// Something that the host computes from a stand-in, such as a hash, is left unknown. That refutes nothing, if
// the file that was read last still reaches an event whole.
void stand_ins_doubt(StandIns *stand_ins);
void stand_ins_refute(StandIns *stand_ins);
// Also if files were read and no event has named one: the host may have refused them for their length.
bool stand_ins_are_refuted(const StandIns *stand_ins);

// Gives `event` operands in which each stand-in is a name: a piece of one STAND_IN_BYTE from the real file.
// Refutes the stand-ins if the event depends on them in any other way.
void stand_ins_to_names(StandIns *stand_ins, Arena *arena, ApiEvent *event);
// Puts the files' text in place of those names.
void stand_ins_fill_in(Arena *arena, ApiEvent *event);
// Of Source: the real files that have been given a stand-in.
const GPtrArray *stand_ins_files(const StandIns *stand_ins);
