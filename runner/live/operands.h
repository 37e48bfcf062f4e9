// runner/live/operands.h: makes a call's operands from its record.
#pragma once

#include "analyzer/host/model.h"
#include "runner/live/reading.h"

// Holds the operands of one call at a time.
typedef struct Operands Operands;

Operands *operands_new(Arena *arena, const HostModel *model);
// `reading` stands at the arguments. The result points into it, and is valid until the next call.
const Operand *operands_read(Operands *operands, const ApiCall *call, Reading *reading);
// Gives the clSetKernelArg that was last read other bytes. True if more has changed than a scalar's value.
bool operands_renew_value(Operands *operands, const ApiCall *call, Blob value);
