#include "analyzer/host/host.h"

#include "analyzer/core/dump.h"
#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/python/imports.h"
#include "analyzer/host/event_dump.h"
#include "analyzer/host/interp/interpret.h"

#include <stdlib.h>

// The headers and bindings, and the start of any call or type of the API.
static const char opencl_mention[] = "(?i:opencl)|\\bCL/|\\bcl(_[a-z]|[A-Z]|::|2?\\.h)";
// What a host that has wrapped the API beyond recognition still shows.
static const char kernel_mention[] = "(?i:kernel)|\\.cl\"";
static const char python_mention[] = "(?i:opencl)|\\bcl\\.[A-Za-z]|\\bkernel\\s+void\\b|__kernel\\b|\\w\\.cl[\"']";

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
    HostModel *model;
    EventDump *dump; // NULL unless it is wanted.
} EventReceivers;

static void receive(const ApiEvent *event, void *data) {
    const EventReceivers *receivers = data;
    if (receivers->dump)
        event_dump_add(receivers->dump, event);
    host_model_apply(receivers->model, event);
}

void host_analyze(Arena *arena, const Unit *unit, HostModel *model) {
    EventReceivers receivers = {model,
                                dump_stream(DUMP_EVENTS) ? event_dump_new(arena, unit->language) : NULL};
    host_interpret(arena, unit, host_model_options(model), (ApiSink){.take = receive, .data = &receivers});
    // It is written whole, since the model may run other stages between two events.
    if (receivers.dump)
        g_string_append(dump_section(DUMP_EVENTS, unit->source->path), event_dump_text(receivers.dump));
}
