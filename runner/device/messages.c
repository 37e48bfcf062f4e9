#include "runner/device/messages.h"

#include <string.h>

Message step_of(StepKind kind, unsigned slot, const void *first, size_t first_size, const void *second,
                size_t second_size) {
    return (Message){.header = {.kind = kind, .slot = slot, .sizes = {first_size, second_size}},
                     .parts = {first, second}};
}

static void clear_record(void *record) {
    message_clear(record);
}

Message *record_new(Arena *arena) {
    return arena_own(arena, ARENA_NEW(arena, Message), clear_record);
}

const Message *record_synthetic(Arena *arena, RecordKind kind, const char *text) {
    const Message record = {.header = {.kind = kind, .sizes = {strlen(text)}}, .parts = {text}};
    return arena_copy(arena, &record, 1, sizeof record);
}

const char *record_text(Arena *arena, const Message *record, unsigned part) {
    const char *bytes = record->parts[part];
    char *text = arena_own(arena, g_utf8_make_valid(bytes ? bytes : "", -1), g_free);
    return g_strstrip(text);
}

const char *record_first_error(Arena *arena, const Message *record) {
    const char *log = record_text(arena, record, 0);
    if (record->header.kind != RECORD_REFUSED)
        return arena_printf(arena, "the compiler stopped (%s)", log);
    char **lines = arena_own(arena, g_strsplit(log, "\n", -1), (GDestroyNotify)g_strfreev);
    for (char **line = lines; *line; line++)
        if (strcasestr(*line, "error"))
            return g_strstrip(*line);
    return lines[0] ? lines[0] : "the driver gave no log";
}
