#include "analyzer/core/dump.h"

const char *const dump_stage_names[] = {[DUMP_IR] = "ir",
                                        [DUMP_LAUNCHES] = "launches",
                                        [DUMP_ACCESSES] = "accesses",
                                        [DUMP_QUERIES] = "queries",
                                        [DUMP_TRIAGE] = "triage",
                                        [DUMP_EVENTS] = "events",
                                        NULL};

static unsigned wanted_stages;
static GString *stream;

void dump_collect(unsigned stages, GString *out) {
    wanted_stages = stages;
    stream = out;
}

GString *dump_stream(DumpStage stage) {
    return wanted_stages & (1U << stage) ? stream : NULL;
}

GString *dump_section(DumpStage stage, const char *subject) {
    GString *out = dump_stream(stage);
    if (out)
        g_string_append_printf(out, "%s of %s:\n", dump_stage_names[stage], subject);
    return out;
}
