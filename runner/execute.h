// runner/execute.h: carries out a trial on a device: makes its buffers, launches it, and reads them back.
#pragma once

#include "runner/device.h"
#include "runner/trial.h"

typedef struct {
    const Message *record;   // Of the step that failed, or else of the launch.
    bool was_launched;       // The device took the launch, whatever then became of it.
    const Variable *overrun; // A buffer that was written past its end, or NULL.
    uint64_t overrun_index;  // The first element there that changed.
} Execution;

// Why a parameter cannot be given a value, or NULL.
const char *execute_obstacle(Arena *arena, const Function *kernel);

// Sets every buffer's `after`, if the record is RECORD_DONE.
Execution execute_trial(Device *device, Arena *arena, unsigned program, Trial *trial);
