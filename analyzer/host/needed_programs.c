// Union-find puts each program in one class with its kernels, and each buffer with its parts and copies.
#include "analyzer/host/needed_programs.h"

#include "analyzer/host/signature_stability.h"

#include <string.h>

// Stands for all shared virtual memory.
#define SHARED_MEMORY UINT64_MAX

typedef struct HandleClass HandleClass;
struct HandleClass {
    Handle handle;
    HandleClass *parent; // NULL at the root, which alone says whether the class is needed.
    bool is_needed;
    bool has_whole_source; // Of this program itself.
};

typedef struct {
    HandleClass *owner;
    const char *text;
} OwnedText;

typedef struct {
    HandleClass *kernel, *memory;
} MemoryArgument;

struct NeededPrograms {
    Arena *arena;
    GHashTable *paths;
    GHashTable *classes;      // From the handle of a program, a kernel or memory to its HandleClass.
    GArray *sources;          // Of OwnedText.
    GArray *sought_names;     // Of OwnedText: those of the kernels that the model will look for by name.
    GArray *arguments;        // Of MemoryArgument.
    GHashTable *needed_names; // Those of `sought_names` whose kernels are needed.
};

static HandleClass *class_of(const NeededPrograms *needed, Handle handle) {
    return g_hash_table_lookup(needed->classes, &handle);
}

static HandleClass *add_class(NeededPrograms *needed, Handle handle) {
    HandleClass *added = ARENA_NEW(needed->arena, HandleClass);
    added->handle = handle;
    g_hash_table_replace(needed->classes, &added->handle, added);
    return added;
}

static HandleClass *root_of(HandleClass *member) {
    for (; member->parent; member = member->parent)
        member->parent = member->parent->parent ? member->parent->parent : member->parent;
    return member;
}

static void unite(HandleClass *a, HandleClass *b) {
    if (a && b && (a = root_of(a)) != (b = root_of(b))) {
        b->is_needed |= a->is_needed;
        a->parent = b;
    }
}

// Contexts and queues have no class, so they unite nothing.
static void unite_with_operands(const NeededPrograms *needed, HandleClass *made, const Operand *operands,
                                unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (operands[i].kind == OPERAND_LIST)
            unite_with_operands(needed, made, operands[i].list.items, operands[i].list.count);
        else
            unite(made, class_of(needed, operand_handle(&operands[i])));
    }
}

static bool may_hold_a_file(const NeededPrograms *needed, const Text *text) {
    for (uint32_t i = 0; i < text->piece_count; i++)
        if (text->pieces[i].origin.source &&
            g_hash_table_contains(needed->paths, text->pieces[i].origin.source->path))
            return true;
    return strstr(text->bytes, "include") &&
           g_regex_match_simple("#\\s*include|(^|\\s)-include\\b", text->bytes, G_REGEX_RAW, 0);
}

static void see_event(const ApiEvent *event, void *data) {
    NeededPrograms *needed = data;
    const ApiAction action = event->call->action;
    const ObjectKind kind = event->call->makes;
    HandleClass *owner = class_of(needed, event_handle(event, ROLE_SUBJECT));
    if (event->result &&
        (action == API_CHOOSE || kind == OBJECT_PROGRAM || kind == OBJECT_KERNEL || kind == OBJECT_MEM)) {
        owner = add_class(needed, event->result);
        unite_with_operands(needed, owner, event->operands, api_param_count(event->call));
    }
    if (!owner)
        return;
    if (action == API_COPY)
        unite(owner, class_of(needed, event_handle(event, ROLE_TARGET)));

    const Operand *source = event_operand(event, ROLE_SOURCE), *options = event_operand(event, ROLE_OPTIONS);
    if (source->kind == OPERAND_TEXT) {
        owner->has_whole_source = text_is_complete(source->text);
        root_of(owner)->is_needed |= may_hold_a_file(needed, source->text);
        g_array_append_vals(needed->sources,
                            &(OwnedText){owner, arena_strdup(needed->arena, source->text->bytes)}, 1);
    }
    if (options->kind == OPERAND_TEXT)
        root_of(owner)->is_needed |= may_hold_a_file(needed, options->text);
    if (action == API_COMPILE && event_operand(event, ROLE_OBJECTS)->kind != OPERAND_NULL) {
        owner->has_whole_source = false;
        unite_with_operands(needed, owner, event_operand(event, ROLE_OBJECTS), 1);
    }

    const Operand *name = event_operand(event, ROLE_NAME);
    const HandleClass *program = class_of(needed, event_handle(event, ROLE_PARENT));
    if (kind == OBJECT_KERNEL && name->kind == OPERAND_TEXT && !(program && program->has_whole_source))
        g_array_append_vals(needed->sought_names,
                            &(OwnedText){owner, arena_strdup(needed->arena, name->text->bytes)}, 1);

    const HostMemory *value = event_memory(event, ROLE_VALUE);
    HandleClass *memory = class_of(needed, action == API_SET_SVM_ARG ? SHARED_MEMORY
                                           : value                   ? value->handle
                                                                     : 0);
    if (memory)
        g_array_append_vals(needed->arguments, &(MemoryArgument){owner, memory}, 1);
}

// A file with no kernel of its own may be a header of any other.
static void need_kernels_named_in(NeededPrograms *needed, const char *path) {
    g_autoptr(Arena) scratch = arena_new();
    const Source *file = source_load(scratch, path, NULL);
    const bool is_header = file && !seems_to_hold_kernel(file->text);
    for (unsigned i = 0; file && i < needed->sought_names->len; i++) {
        const OwnedText *name = &g_array_index(needed->sought_names, OwnedText, i);
        root_of(name->owner)->is_needed |= is_header || strstr(file->text, name->text);
    }
}

static bool has_needed_name(const NeededPrograms *needed, const char *source) {
    GHashTableIter names;
    g_hash_table_iter_init(&names, needed->needed_names);
    for (void *name = NULL; g_hash_table_iter_next(&names, &name, NULL);)
        if (strstr(source, name))
            return true;
    return false;
}

NeededPrograms *needed_programs_find(Arena *arena, const EventLog *log, GHashTable *paths) {
    NeededPrograms *needed = ARENA_NEW(arena, NeededPrograms);
    *needed = (NeededPrograms){
        .arena = arena,
        .paths = paths,
        .classes = arena_hash_table(arena, g_int64_hash, g_int64_equal),
        .sources = arena_array(arena, sizeof(OwnedText)),
        .sought_names = arena_array(arena, sizeof(OwnedText)),
        .arguments = arena_array(arena, sizeof(MemoryArgument)),
        .needed_names = arena_hash_table(arena, g_str_hash, g_str_equal),
    };
    add_class(needed, SHARED_MEMORY);
    g_autoptr(Arena) scratch = arena_new();
    event_log_replay(log, scratch, (ApiSink){see_event, needed});
    GHashTableIter files;
    g_hash_table_iter_init(&files, paths);
    for (void *path = NULL; needed->sought_names->len > 0 && g_hash_table_iter_next(&files, &path, NULL);)
        need_kernels_named_in(needed, path);

    // The memory that needed kernels are given, and then the other kernels that are given it.
    const MemoryArgument *arguments = (const void *)needed->arguments->data;
    for (unsigned i = 0; i < needed->arguments->len; i++)
        root_of(arguments[i].memory)->is_needed |= root_of(arguments[i].kernel)->is_needed;
    for (unsigned i = 0; i < needed->arguments->len; i++)
        root_of(arguments[i].kernel)->is_needed |= root_of(arguments[i].memory)->is_needed;

    // A search by name also looks through the programs that were built.
    for (unsigned i = 0; i < needed->sought_names->len; i++) {
        const OwnedText *name = &g_array_index(needed->sought_names, OwnedText, i);
        if (root_of(name->owner)->is_needed)
            g_hash_table_add(needed->needed_names, (char *)name->text);
    }
    for (unsigned i = 0; i < needed->sources->len; i++) {
        const OwnedText *source = &g_array_index(needed->sources, OwnedText, i);
        root_of(source->owner)->is_needed |= has_needed_name(needed, source->text);
    }
    return needed;
}

void needed_programs_filter(const NeededPrograms *needed, const ApiEvent *event, ApiSink sink) {
    const bool is_create = event->call->action == API_CREATE;
    const Role role = is_create && event->call->makes == OBJECT_KERNEL ? ROLE_NAME : ROLE_SOURCE;
    const Operand *operand = event_operand(event, role);
    HandleClass *owner = class_of(needed, is_create ? event->result : event_handle(event, ROLE_SUBJECT));
    if (operand->kind != OPERAND_TEXT ||
        (owner ? root_of(owner)->is_needed
               : may_hold_a_file(needed, operand->text) || has_needed_name(needed, operand->text->bytes))) {
        sink.take(event, sink.data);
    } else if (is_create) {
        Operand operands[API_MAX_PARAMS];
        memcpy(operands, event->operands, api_param_count(event->call) * sizeof *operands);
        operands[api_position(event->call, role)] = (Operand){.kind = OPERAND_UNKNOWN};
        ApiEvent blank = *event;
        blank.operands = operands;
        sink.take(&blank, sink.data);
    }
}
