#include "analyzer/host/host.h"

#include "analyzer/host/interp/interpret.h"

// The headers and bindings, and the start of any call or type of the API.
static const char opencl_mention[] = "(?i:opencl)|\\bCL/|\\bcl(_[a-z]|[A-Z]|::|2?\\.h)";

bool host_may_use_opencl(const Source *source) {
    // A header of the user's may bring in the API, and wrap it beyond recognition.
    return g_regex_match_simple(opencl_mention, source->text, 0, 0) ||
           g_regex_match_simple("^\\s*#\\s*include\\s*\"", source->text, G_REGEX_MULTILINE, 0);
}

static void apply(const ApiEvent *event, void *model) {
    host_model_apply(model, event);
}

void host_analyze(Arena *arena, const Unit *unit, HostModel *model) {
    host_interpret(arena, unit, host_model_options(model), (ApiSink){.take = apply, .data = model});
}
