// analyzer/kernel/witness/machine/numbers.h: goes through the numbers that a value of any type is made of.
#pragma once

#include "analyzer/kernel/witness/code/value.h"

// `number` is a cell's type, at `offset` bytes into the value.
typedef void (*NumberVisitor)(const Type *number, uint64_t offset, void *data);

// Of a union it visits the widest member alone, so no byte is visited twice.
void visit_numbers(const Type *type, uint64_t offset, NumberVisitor visit, void *data);
