// runner/live/operands.h: makes a call's operands from its record.
#pragma once

#include "analyzer/host/model.h"
#include "runner/live/cursor.h"

// Holds the operands of one call at a time.
typedef struct OperandBuffer OperandBuffer;

OperandBuffer *operands_new(Arena *arena, const HostModel *model);
// `cursor` stands at the arguments. The result points into it, and is valid until the next call.
const Operand *operands_read(OperandBuffer *operands, const ApiCall *call, RecordCursor *cursor);
// Gives the clSetKernelArg that was last read other bytes. True if more has changed than a scalar's value.
bool operands_renew_value(OperandBuffer *operands, const ApiCall *call, Blob value);
