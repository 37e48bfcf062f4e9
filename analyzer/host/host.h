// analyzer/host/host.h: follows a host program, and drives a model with the OpenCL calls that it makes.
#pragma once

#include "analyzer/host/event_log.h"
#include "analyzer/host/model.h"

// Whether `source` or a header beside it may use OpenCL. It is quick, and errs towards yes.
bool host_may_use_opencl(const Source *source, Language language);

// The calls that the host is foreseen to make. They name its kernel files wherever they can do without their
// text.
const EventLog *host_record(Arena *arena, const Unit *unit, const HostOptions *options);

// Whoever watches `model` sees each call; see rules_watch_host. If `files` is not NULL, only the findings in
// those kernel files are wanted: it is a set of their paths.
void host_replay(Arena *arena, const EventLog *log, const Source *host, Language language, GHashTable *files,
                 HostModel *model);
