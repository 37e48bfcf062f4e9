// analyzer/host/interp/c/libc.h: the parts of the C library that have files of their own.
#pragma once

#include "analyzer/host/interp/library_model.h"

typedef Value (*LibraryFunction)(Machine *machine, const Call *call);

typedef struct {
    const char *name;
    unsigned least_args;
    LibraryFunction run;
} LibraryRow;

// Runs the row called `name`. False if there is none.
bool library_call(const LibraryRow *rows, size_t count, const char *name, Machine *machine, const Call *call,
                  Value *result);

// A function that changes nothing behind its pointers.
Value libc_no_effect(Machine *machine, const Call *call);
// Unknown if the text has a hole.
Value libc_length(const TextBuilder *builder);
Value libc_new_string(Machine *machine, const TextBuilder *builder);

// varargs.c
Value libc_va_start(Machine *machine, const Call *call);
Value libc_va_copy(Machine *machine, const Call *call);
Value libc_va_arg(Machine *machine, const Call *call);
// Calls `function` with the `va_list` that ends `call` spread out.
Value varargs_forward(Machine *machine, const Call *call, LibraryFunction function);

// format.c: appends what `printf` would make of the format at `position` and the arguments after it.
void libc_format(Machine *machine, const Call *call, unsigned position, TextBuilder *builder);

// files.c: a file that is not found, or not opened for reading, is unknown.
Value libc_open_to_read(Machine *machine, Value path);
Value libc_fopen(Machine *machine, const Call *call);
Value libc_open(Machine *machine, const Call *call);
Value libc_fseek(Machine *machine, const Call *call);
Value libc_lseek(Machine *machine, const Call *call);
Value libc_rewind(Machine *machine, const Call *call);
Value libc_ftell(Machine *machine, const Call *call);
Value libc_fread(Machine *machine, const Call *call);
Value libc_read(Machine *machine, const Call *call);
Value libc_feof(Machine *machine, const Call *call);
Value libc_getc(Machine *machine, const Call *call);
Value libc_fgets(Machine *machine, const Call *call);
Value libc_getline(Machine *machine, const Call *call);
Value libc_mmap(Machine *machine, const Call *call);
Value libc_stat(Machine *machine, const Call *call);
Value libc_fstat(Machine *machine, const Call *call);
// Pays for the loop that has just read `bytes` of an open file, if that is a kernel.
void libc_credit_steps(Machine *machine, Value file, int64_t bytes);
