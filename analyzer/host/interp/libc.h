// analyzer/host/interp/libc.h: the parts of the C library that have files of their own.
#pragma once

#include "analyzer/host/interp/vocabulary.h"

extern const Vocabulary vocabulary_libc;

// The table in libc.c promises each function its least number of arguments.
typedef Value (*LibraryFunction)(Machine *machine, const Call *call);

// format.c: appends what `printf` would make of the format at `position` and the arguments after it.
void libc_format(Machine *machine, const Call *call, unsigned position, TextBuilder *builder);

// files.c: a file that is not found, or not opened for reading, is unknown.
Value libc_fopen(Machine *machine, const Call *call);
Value libc_open(Machine *machine, const Call *call);
Value libc_fseek(Machine *machine, const Call *call);
Value libc_lseek(Machine *machine, const Call *call);
Value libc_rewind(Machine *machine, const Call *call);
Value libc_ftell(Machine *machine, const Call *call);
Value libc_fread(Machine *machine, const Call *call);
Value libc_read(Machine *machine, const Call *call);
Value libc_stat(Machine *machine, const Call *call);
Value libc_fstat(Machine *machine, const Call *call);
