#include "analyzer/host/event_dump.h"

#include "analyzer/frontend/lexer.h"
#include "analyzer/host/interp/value.h"
#include "analyzer/ir/eval.h"

#include <inttypes.h>

// Enough to tell one string from another, and still fit a line.
enum { MAX_SHOWN_BYTES = 48 };

struct EventDump {
    Arena *arena;
    Language language;
    GString *out;
    GHashTable *names;  // From a Handle to its name.
    GHashTable *counts; // From a noun to how many objects it has named.
    GHashTable *blocks; // From a block of the host's memory to its number.
};

// Roles with no name are left out: they are of no interest, are outputs, or count another operand's items.
static const char *const role_names[] = {
    [ROLE_SUBJECT] = "subject",
    [ROLE_PARENT] = "parent",
    [ROLE_QUEUE] = "queue",
    [ROLE_TARGET] = "target",
    [ROLE_FLAGS] = "flags",
    [ROLE_INDEX] = "index",
    [ROLE_SIZE] = "size",
    [ROLE_OFFSET] = "offset",
    [ROLE_TARGET_OFFSET] = "target_offset",
    [ROLE_BLOCKING] = "blocking",
    [ROLE_QUERY] = "query",
    [ROLE_DIMENSIONS] = "dimensions",
    [ROLE_PATTERN_SIZE] = "pattern_size",
    [ROLE_WIDTH] = "width",
    [ROLE_HEIGHT] = "height",
    [ROLE_DEPTH] = "depth",
    [ROLE_ROW_PITCH] = "row_pitch",
    [ROLE_SLICE_PITCH] = "slice_pitch",
    [ROLE_TARGET_ROW_PITCH] = "target_row_pitch",
    [ROLE_TARGET_SLICE_PITCH] = "target_slice_pitch",
    [ROLE_EXECUTION_STATUS] = "execution_status",
    [ROLE_NAME] = "name",
    [ROLE_OPTIONS] = "options",
    [ROLE_HEADER_NAMES] = "header_names",
    [ROLE_SOURCE] = "source",
    [ROLE_GLOBAL_OFFSET] = "global_offset",
    [ROLE_GLOBAL_SIZE] = "global_size",
    [ROLE_LOCAL_SIZE] = "local_size",
    [ROLE_WAIT_LIST] = "wait_list",
    [ROLE_CHOICES] = "choices",
    [ROLE_OBJECTS] = "objects",
    [ROLE_PROPERTIES] = "properties",
    [ROLE_RANGE] = "range",
    [ROLE_FORMAT] = "format",
    [ROLE_IMAGE_DESC] = "image_desc",
    [ROLE_ORIGIN] = "origin",
    [ROLE_TARGET_ORIGIN] = "target_origin",
    [ROLE_REGION] = "region",
    [ROLE_VALUE] = "value",
    [ROLE_PATTERN] = "pattern",
    [ROLE_POINTER] = "pointer",
    [ROLE_HOST_IN] = "host_in",
    [ROLE_HOST_OUT] = "host_out",
};

static void free_text(void *text) {
    g_string_free(text, true);
}

EventDump *event_dump_new(Arena *arena, Language language) {
    EventDump *dump = ARENA_NEW(arena, EventDump);
    *dump = (EventDump){
        .arena = arena,
        .language = language,
        .out = arena_own(arena, g_string_new(NULL), free_text),
        .names = arena_hash_table(arena, NULL, NULL),
        .counts = arena_hash_table(arena, g_str_hash, g_str_equal),
        .blocks = arena_hash_table(arena, NULL, NULL),
    };
    return dump;
}

const char *event_dump_text(const EventDump *dump) {
    return dump->out->str;
}

// Escapes what is not printable, shows a hole as `?`, and leaves out the rest of a long text.
static void put_bytes(GString *out, const char *bytes, size_t length) {
    g_autofree char *start = g_strdelimit(g_strndup(bytes, MIN(length, MAX_SHOWN_BYTES)), TEXT_HOLE, '?');
    g_autofree char *escaped = g_strescape(start, NULL);
    g_string_append_printf(out, "%s%s", escaped, length > MAX_SHOWN_BYTES ? "..." : "");
}

static void put_place(GString *out, Loc loc) {
    loc = loc_origin(loc);
    if (!loc.source) {
        g_string_append_c(out, '-');
        return;
    }
    const uint32_t line = source_line_at(loc.source, loc.begin);
    const char *text = loc.source->text;
    g_string_append_printf(
        out, "%s:%u:%ld", loc.source->path, line,
        g_utf8_pointer_to_offset(text + loc.source->line_starts[line - 1], text + loc.begin) + 1);
}

// The code at the site without its arguments: `cl.Program(...).build` for `cl.Program(context,
// source).build()`.
static void put_written_name(GString *out, const ApiEvent *event, Language language) {
    const Loc loc = event->site->loc;
    if (!loc.source)
        return;
    const char *end = loc.source->text + loc.end;
    g_autoptr(GString) name = g_string_new(NULL);
    const char *previous = loc.source->text + loc.begin;
    int depth = 0;
    for (Token token = lex_first(previous, language); token.kind != TOKEN_END && token.begin < end;
         previous = token.end, token = lex_next(token)) {
        depth -= depth > 0 && token_is(token, ")");
        if (depth == 0 && token_is(token, ")"))
            g_string_append(name, "...");
        else if (depth == 0 && token.begin > previous && !token_is(token, "("))
            g_string_append_c(name, ' ');
        if (depth == 0)
            g_string_append_len(name, token.begin, token.end - token.begin);
        depth += token_is(token, "(");
    }
    if (g_str_has_suffix(name->str, "(...)"))
        g_string_truncate(name, name->len - strlen("(...)"));
    if (name->len > 0 && !g_str_equal(name->str, event->call->name)) {
        put_bytes(out, name->str, name->len);
        g_string_append(out, ": ");
    }
}

static const char *noun_of_result(const ApiCall *call) {
    static const char *const objects[] = {
        [OBJECT_NONE] = "event",      [OBJECT_CONTEXT] = "context", [OBJECT_QUEUE] = "queue",
        [OBJECT_PROGRAM] = "program", [OBJECT_KERNEL] = "kernel",   [OBJECT_SAMPLER] = "sampler",
        [OBJECT_EVENT] = "event",     [OBJECT_SVM] = "svm",
    };
    static const char *const memories[] = {
        [MEM_UNKNOWN] = "mem", [MEM_BUFFER] = "buffer", [MEM_IMAGE] = "image", [MEM_PIPE] = "pipe"};
    if (call->action == API_CHOOSE)
        return "choice";
    return call->makes == OBJECT_MEM ? memories[call->subject] : objects[call->makes];
}

// `kernel_name` may be NULL.
static const char *name_object(EventDump *dump, Handle handle, const char *noun, const Text *kernel_name) {
    const unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(dump->counts, noun)) + 1;
    g_hash_table_insert(dump->counts, (char *)noun, GUINT_TO_POINTER(number));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s%u%s", noun, number, kernel_name ? ":" : "");
    if (kernel_name)
        put_bytes(text, kernel_name->bytes, kernel_name->length);
    char *name = arena_strdup(dump->arena, text->str);
    g_hash_table_insert(dump->names, GSIZE_TO_POINTER(handle), name);
    return name;
}

// The inverse of value_event_address.
static void put_address(EventDump *dump, uint64_t address) {
    const uint64_t block = (address + UNBOUNDED / 2) / UNBOUNDED;
    const int64_t offset = (int64_t)(address - block * UNBOUNDED);
    if (!g_hash_table_contains(dump->blocks, GSIZE_TO_POINTER(block)))
        g_hash_table_insert(dump->blocks, GSIZE_TO_POINTER(block),
                            GUINT_TO_POINTER(g_hash_table_size(dump->blocks) + 1));
    g_string_append_printf(dump->out, "memory%u",
                           GPOINTER_TO_UINT(g_hash_table_lookup(dump->blocks, GSIZE_TO_POINTER(block))));
    if (offset != 0)
        g_string_append_printf(dump->out, "%+" PRId64, offset);
}

static void put_handle(EventDump *dump, Handle handle) {
    const char *name = g_hash_table_lookup(dump->names, GSIZE_TO_POINTER(handle));
    if (!name && handle >= UNBOUNDED) // Shared memory has its address for a handle.
        put_address(dump, handle);
    else
        g_string_append(dump->out, name ? name : name_object(dump, handle, "object", NULL));
}

// A kernel's argument: `buffer1`, `(int)64`, or `(float4)?`.
static void put_value(EventDump *dump, const ApiEvent *event, const HostMemory *memory) {
    GString *out = dump->out;
    const Type *type = memory->type;
    uint64_t size = 0;
    if (memory->handle) {
        put_handle(dump, memory->handle);
        return;
    }
    if (memory->unpassable || type)
        g_string_append_printf(out, "(%s)", type ? type->spelling : memory->unpassable);
    if (!memory->bytes || !event_number(event, ROLE_SIZE, &size) || size > sizeof(uint64_t)) {
        g_string_append_c(out, '?');
        return;
    }
    type = type && type_is_number(type) && type->size == size ? type : type_int(size, false);
    const Scalar value = scalar_load(type, memory->bytes);
    if (type->kind == TYPE_FLOAT)
        g_string_append_printf(out, "%g", value.f);
    else
        g_string_append_printf(out, type->is_signed ? "%" PRId64 : "%" PRIu64, value.u);
}

// `memory1+16<float, 240 bytes>`
static void put_memory(EventDump *dump, const HostMemory *memory) {
    if (memory->address)
        put_address(dump, memory->address);
    else
        g_string_append_c(dump->out, '?');
    if (memory->type || memory->available)
        g_string_append_printf(dump->out, "<%s", memory->type ? memory->type->spelling : "?");
    if (memory->available)
        g_string_append_printf(dump->out, ", %" PRIu64 " bytes", memory->available);
    if (memory->type || memory->available)
        g_string_append_c(dump->out, '>');
}

static void put_text(GString *out, const Text *text) {
    const Source *file = text_whole_source(text);
    if (file) {
        g_string_append_printf(out, "<%s>", file->path);
    } else if (g_str_equal(text->bytes, TEXT_HOLE)) {
        g_string_append_c(out, '?');
    } else {
        g_string_append_c(out, '"');
        put_bytes(out, text->bytes, text->length);
        g_string_append_c(out, '"');
    }
}

static void put_operand(EventDump *dump, const ApiEvent *event, Role role, const Operand *operand) {
    GString *out = dump->out;
    switch (operand->kind) {
    case OPERAND_UNKNOWN:
        g_string_append_c(out, '?');
        break;
    case OPERAND_NULL:
        g_string_append(out, "null");
        break;
    case OPERAND_UNSET:
        g_string_append(out, "unset");
        break;
    case OPERAND_NUMBER:
        g_string_append_printf(out, role == ROLE_FLAGS || role == ROLE_QUERY ? "%#" PRIx64 : "%" PRIu64,
                               operand->number);
        break;
    case OPERAND_HANDLE:
        put_handle(dump, operand->handle);
        break;
    case OPERAND_TEXT:
        put_text(out, operand->text);
        break;
    case OPERAND_LIST:
        g_string_append_c(out, '[');
        for (unsigned i = 0; i < operand->list.count; i++) {
            g_string_append(out, i > 0 ? ", " : "");
            put_operand(dump, event, role, &operand->list.items[i]);
        }
        g_string_append_c(out, ']');
        break;
    case OPERAND_MEMORY:
        if (role == ROLE_VALUE)
            put_value(dump, event, &operand->memory);
        else
            put_memory(dump, &operand->memory);
        break;
    }
}

void event_dump_add(EventDump *dump, const ApiEvent *event) {
    GString *out = dump->out;
    const ApiCall *call = event->call;
    g_string_append(out, "  ");
    put_place(out, event->site->loc);
    g_string_append(out, ": ");
    put_written_name(out, event, dump->language);

    // What it makes. A map makes both an address and an event.
    if (event->address) {
        put_address(dump, event->address);
        g_string_append(out, event->result ? ", " : " = ");
    }
    if (event->result) {
        const Operand *name = event_operand(event, ROLE_NAME);
        g_string_append_printf(out, "%s = ",
                               name_object(dump, event->result, noun_of_result(call),
                                           name->kind == OPERAND_TEXT ? name->text : NULL));
    }

    g_string_append_printf(out, "%s(", call->name);
    const char *separator = "";
    for (unsigned i = 0; i < api_param_count(call); i++) {
        const Role role = call->params[i];
        if (role >= G_N_ELEMENTS(role_names) || !role_names[role])
            continue;
        // Most calls are given no properties, and the bindings do not say.
        if (role == ROLE_PROPERTIES && call->makes != OBJECT_QUEUE && event->operands[i].kind != OPERAND_LIST)
            continue;
        g_string_append_printf(out, "%s%s=", separator, role_names[role]);
        put_operand(dump, event, role, &event->operands[i]);
        g_string_append(out, event->operands[i].overruns ? " [unterminated]" : "");
        separator = ", ";
    }
    g_string_append(out, event->is_certain || call->action == API_ENTER || call->action == API_SETTLE
                             ? ")"
                             : ") [maybe]");

    for (const CallSite *caller = event->site->caller; caller; caller = caller->caller) {
        if (dump->language == LANGUAGE_PYTHON && !caller->caller)
            break; // The front end's own `main`, which calls the module's body.
        g_string_append(out, " from ");
        put_place(out, caller->loc);
    }
    g_string_append_c(out, '\n');
}
