// cli/exec/recorder.h: `--save-builds`: writes down how a program built and launched the project's kernel
// files.
#pragma once

#include "analyzer/core/report.h"
#include "analyzer/host/launches.h"

typedef struct Recorder Recorder;

// NULL, with a failure in `report`, if the file at `path` is damaged or cannot be written.
Recorder *recorder_new(const char *path, Report *report);
// Saves the builds of one process at once, so that nothing which follows can lose them.
void recorder_add(Recorder *recorder, const HostModel *model, const Launches *launches);
// Says what was recorded, and what was not.
void recorder_finish(Recorder *recorder);
