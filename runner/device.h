// runner/device.h: a device, reached through a worker process that carries out one step at a time.
// The worker ends with the Device, and also when this process does, however that happens.
#pragma once

#include "runner/runner.h"
#include "runner/worker/protocol.h"

typedef struct Device Device;

// Opens the device that the options choose. The error says what to install, or which devices there are.
Device *device_open(const RunOptions *options, GError **error);
void device_close(Device *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_close)

const char *device_name(const Device *device);
const DeviceFacts *device_facts(const Device *device);
// After a crash or a time-out, every step gives RECORD_CRASHED.
bool device_is_lost(const Device *device);

// The step's record, which lives in the arena. A worker that ends without one gives RECORD_CRASHED.
const Message *device_step(Device *device, Arena *arena, Message step);

// A step with one part, or with two unless `second` is NULL.
Message step_of(StepKind kind, unsigned slot, const void *first, size_t first_size, const void *second,
                size_t second_size);

static inline bool record_is_done(const Message *record) {
    return record->header.kind == RECORD_DONE;
}

// A part as valid UTF-8, with no space at its ends.
const char *record_text(Arena *arena, const Message *record, unsigned part);
