// analyzer/host/event_log.h: the events that the interpreter foresaw, as bytes that can be stored and
// replayed. Every host's events reach the model this way, cached or not, so what is missing here shows in any
// test.
#pragma once

#include "analyzer/host/event.h"

#define EVENT_LOG_TYPE "(aya(ayu))"

typedef struct EventLog EventLog;

// `host` must outlive it, as must all that event.h says outlives the model.
EventLog *event_log_new(Arena *arena, const Source *host);
void event_log_add(EventLog *log, const ApiEvent *event);
// Says that the events hold for any text of the same shape in place of `file`; see stand_ins.h.
void event_log_add_stand_in(EventLog *log, const Source *file);

// What the events refer to for longer than a call is put in `arena`.
void event_log_replay(const EventLog *log, Arena *arena, ApiSink sink);

// Floating. It holds the paths of the sources, and the caller must see to it that those without a stand-in
// stay as they are. NULL if some source is not a file.
GVariant *event_log_pack(const EventLog *log);
// NULL if a file cannot be read or has changed its shape. Only the same build of clcheck may unpack it.
EventLog *event_log_unpack(Arena *arena, const Source *host, GVariant *packed);
