#include "analyzer/core/dump.h"

const char *const dump_stage_names[] = {[DUMP_IR] = "ir",
                                        [DUMP_BUILDS] = "builds",
                                        [DUMP_LAUNCHES] = "launches",
                                        [DUMP_ACCESSES] = "accesses",
                                        [DUMP_QUERIES] = "queries",
                                        [DUMP_TRIAGE] = "triage",
                                        [DUMP_WITNESSES] = "witnesses",
                                        [DUMP_EVENTS] = "events",
                                        NULL};

static unsigned wanted_stages;
static GString *stream;
static size_t section_start;

void dump_collect(unsigned stages, GString *out) {
    wanted_stages = stages;
    stream = out;
    section_start = 0;
}

GString *dump_stream(DumpStage stage) {
    return wanted_stages & (1U << stage) ? stream : NULL;
}

GString *dump_section(DumpStage stage, const char *subject) {
    GString *out = dump_stream(stage);
    if (out) {
        g_string_append_printf(out, "%s of %s:\n", dump_stage_names[stage], subject);
        section_start = out->len;
    }
    return out;
}

const char *dump_current_section(void) {
    return stream->str + section_start;
}

void dump_position(GString *out, Loc loc) {
    loc = loc_origin(loc);
    const uint32_t line = loc_line(loc);
    g_string_append_printf(out, "%u:%u", line,
                           loc.source ? loc.begin - loc.source->line_starts[line - 1] + 1 : 0);
}
