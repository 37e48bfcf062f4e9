// runner/device/archive.h: plans and records as files, for a device on another machine.
// A plan holds every step that a run could ask for. The run that reads the records may leave some out, as
// when it stops at a failure, so a step's tag is a digest of the step and of those that led up to it. Records
// of other source, data or sizes therefore answer nothing.
#pragma once

#include "runner/device/messages.h"
#include "runner/runner.h"

typedef struct Archive Archive;

// The plan or the records, as the options ask, of the file at `path`. It ends with the arena.
Archive *archive_open(Arena *arena, const RunOptions *options, const char *path, GError **error);
const char *archive_path(const Archive *archive);

// The steps that follow depend on none before, but for builds.
void archive_start_afresh(Archive *archive);

// Writing a plan gives an empty RECORD_DONE. The record lasts as long as the archive.
const Message *archive_step(Archive *archive, Message step);

// Puts a finished plan in its place.
bool archive_finish(Archive *archive, GError **error);
