#include "analyzer/host/host.h"

#include "analyzer/core/dump.h"
#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/python/imports.h"
#include "analyzer/host/event_dump.h"
#include "analyzer/host/interp/interpret.h"
#include "analyzer/host/needed_programs.h"
#include "analyzer/host/stand_ins.h"

#include <stdlib.h>

// The headers and bindings, the start of any call or type of the API, and a kernel in a string; then the
// libraries, and a call under a prefix.
static const char opencl_mention[] = "(?i:opencl)|\\bCL/|\\bcl(_[a-z]|[A-Z]|::|2?\\.h)|kernel\\s+void\\b|"
                                     "\\bocl::Kernel|boost(/|::)compute|cl(SetKernelArg|Enqueue)";
// What a host that has wrapped the API beyond recognition still shows.
static const char kernel_mention[] = "(?i:kernel)|\\.cl\"";
static const char python_mention[] =
    "(?i:opencl)|\\bcl\\.[A-Za-z]|\\bkernel\\s+void\\b|__kernel\\b|\\w\\.cl[\"']";

static bool mentions(const Source *source, const char *pattern) {
    return g_regex_match_simple(pattern, source->text, G_REGEX_RAW, 0);
}

// Follows the quoted includes that lie beside the file.
static bool leads_to_opencl(Arena *arena, const Source *source, GHashTable *seen) {
    if (mentions(source, opencl_mention))
        return true;
    g_autofree char *folder = g_path_get_dirname(source->path);
    for (Token token = lex_first(source->text, LANGUAGE_CXX); token.kind != TOKEN_END;) {
        bool is_quoted = false;
        g_autofree char *name = lex_find_include(&token, &is_quoted);
        if (!name || !is_quoted)
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        char *real = realpath(path, NULL); // Links can give one file any number of names.
        if (real && !g_hash_table_add(seen, real))
            continue;
        const Source *header = source_load(arena, path, NULL);
        if (header ? leads_to_opencl(arena, header, seen) : mentions(source, kernel_mention))
            return true;
    }
    return false;
}

bool host_may_use_opencl(const Source *source, Language language) {
    if (language == LANGUAGE_PYTHON)
        return mentions(source, python_mention) || python_leads_to_opencl(source);
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    return leads_to_opencl(scratch, source, seen);
}

typedef struct {
    EventLog *log;
    StandIns *stand_ins; // May be NULL.
} EventRecorder;

static void record(const ApiEvent *event, void *data) {
    const EventRecorder *recorder = data;
    g_autoptr(Arena) scratch = arena_new();
    ApiEvent named = *event;
    if (recorder->stand_ins)
        stand_ins_to_names(recorder->stand_ins, scratch, &named);
    event_log_add(recorder->log, &named);
}

static EventLog *record_with(Arena *arena, const Unit *unit, HostOptions options, StandIns *stand_ins) {
    EventRecorder recorder = {event_log_new(arena, unit->source), stand_ins};
    options.stand_ins = stand_ins;
    host_interpret(arena, unit, &options, (ApiSink){record, &recorder});
    return recorder.log;
}

const EventLog *host_record(Arena *arena, const Unit *unit, const HostOptions *options) {
    // Python hosts commonly edit the text, and are quick to read.
    if (unit->language == LANGUAGE_PYTHON)
        return record_with(arena, unit, *options, NULL);
    StandIns *stand_ins = stand_ins_new(arena);
    EventLog *log = record_with(arena, unit, *options, stand_ins);
    if (stand_ins_are_refuted(stand_ins))
        return record_with(arena, unit, *options, NULL);
    const GPtrArray *files = stand_ins_files(stand_ins);
    for (unsigned i = 0; i < files->len; i++)
        event_log_add_stand_in(log, files->pdata[i]);
    return log;
}

typedef struct {
    HostModel *model;
    EventDump *dump;              // NULL unless it is wanted.
    const NeededPrograms *needed; // NULL if all are.
} EventReceivers;

static void apply(const ApiEvent *event, void *model) {
    host_model_apply(model, event);
}

static void receive(const ApiEvent *event, void *data) {
    const EventReceivers *receivers = data;
    if (receivers->dump)
        event_dump_add(receivers->dump, event);
    if (receivers->needed)
        needed_programs_filter(receivers->needed, event, (ApiSink){apply, receivers->model});
    else
        host_model_apply(receivers->model, event);
}

void host_replay(Arena *arena, const EventLog *log, const Source *host, Language language, GHashTable *files,
                 HostModel *model) {
    EventReceivers receivers = {model, dump_stream(DUMP_EVENTS) ? event_dump_new(arena, language) : NULL,
                                files ? needed_programs_find(arena, log, files) : NULL};
    event_log_replay(log, arena, (ApiSink){receive, &receivers});
    // It is written whole, since the model may run other stages between two events.
    if (receivers.dump)
        g_string_append(dump_section(DUMP_EVENTS, host->path), event_dump_text(receivers.dump));
}
