// Reading files. An open file is a block that holds its position; a descriptor is the same pointer.
#include "analyzer/host/interp/libc.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 8 << 20 }; // A larger one holds data.

// Checking a stranger's code must not bring this machine's other files into a report.
static bool may_read(const char *path, const char *root) {
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *real_root = realpath(root, NULL);
    GStatBuf status;
    if (!real || !real_root || g_stat(real, &status) != 0 || status.st_size > MAX_FILE_BYTES)
        return false;
    const size_t length = strlen(real_root);
    const bool is_inside = g_str_has_prefix(real, real_root) && (real[length] == '/' || length == 1);
    return is_inside || g_str_has_suffix(real, ".cl");
}

// The one kernel file of the project whose path ends with `tail`, or NULL.
static const char *only_file_ending_in(const Machine *machine, const char *tail) {
    g_autofree char *suffix = g_strconcat("/", tail, NULL);
    const char *found = NULL;
    for (const char *const *path = host_kernel_files(machine->options); *path; path++) {
        if (!g_str_has_suffix(*path, suffix) && !g_str_equal(*path, tail))
            continue;
        if (found)
            return NULL;
        found = *path;
    }
    return found;
}

// `path` without its first folder, or NULL if it has none.
static const char *after_folder(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

// The folder in which the host runs is not known, and nor may the start of the path be.
static char *find_file(const Machine *machine, const char *path) {
    const char *hole = strrchr(path, TEXT_HOLE[0]);
    g_autofree char *beside_host = g_path_get_dirname(machine->unit->source->path);
    const char *root = machine->options->project_root ? machine->options->project_root : beside_host;
    const char *const bases[] = {beside_host, root};
    for (size_t i = 0; i < G_N_ELEMENTS(bases) && !hole; i++) {
        g_autofree char *tried =
            g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(bases[i], path, NULL);
        if (may_read(tried, root))
            return g_steal_pointer(&tried);
    }
    for (const char *tail = hole ? after_folder(hole) : path; tail; tail = after_folder(tail)) {
        const char *found = only_file_ending_in(machine, tail);
        if (found)
            return g_strdup(found);
    }
    return NULL;
}

static const Text *contents_at(Machine *machine, Value path) {
    g_auto(TextBuilder) name = text_builder();
    memory_read_string(&machine->memory, path, UNBOUNDED, &name);
    void *text = NULL;
    if (g_hash_table_lookup_extended(machine->files, name.bytes->str, NULL, &text))
        return text;
    g_autofree char *found = find_file(machine, name.bytes->str);
    g_autofree char *shown = found ? source_display_path(found) : NULL;
    const Source *source = shown ? source_load(machine->arena, shown, NULL) : NULL;
    const Text *contents = source ? text_of_source(machine->memory.arena, source) : NULL;
    g_hash_table_insert(machine->files, arena_strdup(machine->memory.arena, name.bytes->str),
                        (Text *)contents);
    return contents;
}

static const Type *position_type(void) {
    return type_int(sizeof(int64_t), true);
}

static const Text *contents_of(Value file) {
    return value_is_address(file) ? file.pointer.block->text : NULL;
}

static Value position_of(Machine *machine, Value file) {
    return contents_of(file) ? memory_load(&machine->memory, file, position_type()) : value_unknown();
}

static void set_position(Machine *machine, Value file, Value position) {
    if (contents_of(file))
        memory_store(&machine->memory, file, position_type(), position);
}

static Value open_file(Machine *machine, Value path) {
    const Text *contents = contents_at(machine, path);
    if (!contents)
        return value_unknown();
    Block *block = memory_new_block(&machine->memory, sizeof(int64_t));
    block->text = contents;
    memory_open(&machine->memory, block, value_integer(0));
    return value_start_of(block, NULL);
}

Value libc_fopen(Machine *machine, const Call *call) {
    const Value mode = memory_load(&machine->memory, call->args[1], type_int(1, false));
    return value_count(mode) == 'r' ? open_file(machine, call->args[0]) : value_unknown();
}

Value libc_open(Machine *machine, const Call *call) {
    const Value flags = call->args[1];
    const bool only_reads = flags.kind == VALUE_NUMBER && (flags.number.u & O_ACCMODE) == O_RDONLY;
    return only_reads ? open_file(machine, call->args[0]) : value_unknown();
}

Value libc_lseek(Machine *machine, const Call *call) {
    const Value file = call->args[0];
    const int64_t whence = value_count(call->args[2]);
    Value base = value_unknown();
    if (contents_of(file) && whence == SEEK_SET)
        base = value_integer(0);
    else if (contents_of(file) && whence == SEEK_END)
        base = value_integer((int64_t)contents_of(file)->length);
    else if (whence == SEEK_CUR)
        base = position_of(machine, file);
    const Value position = value_binary(BINARY_ADD, position_type(), base, call->args[1]);
    set_position(machine, file, position);
    return position;
}

Value libc_fseek(Machine *machine, const Call *call) {
    libc_lseek(machine, call);
    return value_integer(0);
}

Value libc_rewind(Machine *machine, const Call *call) {
    set_position(machine, call->args[0], value_integer(0));
    return value_unknown();
}

Value libc_ftell(Machine *machine, const Call *call) {
    return position_of(machine, call->args[0]);
}

// Gives the number of bytes read.
static Value read_bytes(Machine *machine, Value file, Value buffer, Value size) {
    const Text *contents = contents_of(file);
    const int64_t position = value_count(position_of(machine, file));
    if (!contents || position > (int64_t)contents->length || size.kind != VALUE_NUMBER) {
        memory_write(&machine->memory, buffer, value_count(size), value_unknown());
        set_position(machine, file, value_unknown());
        return value_unknown();
    }
    const int64_t count = MIN(value_count(size), (int64_t)contents->length - position);
    Value run = value_text(contents);
    run.run.start = (size_t)position;
    memory_write(&machine->memory, buffer, count, run);
    set_position(machine, file, value_integer(position + count));
    return value_integer(count);
}

Value libc_fread(Machine *machine, const Call *call) {
    const Value size = value_binary(BINARY_MUL, position_type(), call->args[1], call->args[2]);
    const Value count = read_bytes(machine, call->args[3], call->args[0], size);
    return value_binary(BINARY_DIV, position_type(), count, call->args[1]);
}

Value libc_read(Machine *machine, const Call *call) {
    return read_bytes(machine, call->args[0], call->args[1], call->args[2]);
}

static Value describe_file(Machine *machine, const Call *call, const Text *contents) {
    const Value status = call->args[1];
    const Type *type = status.kind == VALUE_POINTER ? status.pointer.pointee : NULL;
    memory_write(&machine->memory, status, UNBOUNDED, value_unknown());
    if (!contents || !type || type->kind != TYPE_RECORD)
        return value_unknown();
    for (unsigned i = 0; i < type->record->field_count; i++) {
        const Field *field = &type->record->fields[i];
        if (g_str_equal(field->name, "st_size"))
            memory_store(&machine->memory, value_advance(status, value_integer((int64_t)field->offset), 1),
                         field->type, value_integer((int64_t)contents->length));
    }
    return value_integer(0);
}

Value libc_stat(Machine *machine, const Call *call) {
    return describe_file(machine, call, contents_at(machine, call->args[0]));
}

Value libc_fstat(Machine *machine, const Call *call) {
    return describe_file(machine, call, contents_of(call->args[0]));
}
