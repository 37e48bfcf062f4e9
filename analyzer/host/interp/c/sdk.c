// The helpers of vendors' SDKs and of GLib with which hosts find and read their kernels. Samples are passed
// around without those libraries, so their bodies are seldom in sight.
#include "analyzer/host/interp/c/libc.h"

static Value text_copy(Machine *machine, const TextBuilder *builder, Value length_out) {
    if (length_out.kind == VALUE_POINTER) {
        const Type *type = length_out.pointer.pointee;
        memory_store(&machine->memory, length_out, type && type_is_integer(type) ? type : type_word(),
                     libc_length(builder));
    }
    return libc_new_string(machine, builder);
}

static void append_file(Machine *machine, Value path, TextBuilder *builder) {
    const Text *contents = machine_file(machine, path);
    if (contents)
        text_append_all(builder, contents);
    else
        text_append_hole(builder);
}

// Files are looked for in all likely places anyway, so the name will do for the path.
static Value find_file_path(Machine *machine, const Call *call) {
    g_auto(TextBuilder) builder = text_builder();
    memory_read_string(&machine->memory, call->args[0], UNBOUNDED, &builder);
    return libc_new_string(machine, &builder);
}

// (path, preamble, &length)
static Value load_program_source(Machine *machine, const Call *call) {
    g_auto(TextBuilder) builder = text_builder();
    memory_read_string(&machine->memory, call->args[1], UNBOUNDED, &builder);
    append_file(machine, call->args[0], &builder);
    return text_copy(machine, &builder, call->args[2]);
}

// (path, &contents, &length, &error)
static Value get_file_contents(Machine *machine, const Call *call) {
    g_auto(TextBuilder) builder = text_builder();
    append_file(machine, call->args[0], &builder);
    memory_store(&machine->memory, call->args[1], type_word(), text_copy(machine, &builder, call->args[2]));
    return value_integer(1);
}

// (group size, global size)
static Value round_up(Machine *machine, const Call *call) {
    (void)machine;
    const int64_t group = value_count(call->args[0]);
    const int64_t global = value_count(call->args[1]);
    if (group == 0 || group == UNBOUNDED || global == UNBOUNDED)
        return value_unknown();
    return value_integer((global + group - 1) / group * group);
}

static const LibraryRow functions[] = {
    {"shrFindFilePath", 2, find_file_path},
    {"sdkFindFilePath", 2, find_file_path},
    {"cutFindFilePath", 2, find_file_path},
    {"oclLoadProgSource", 3, load_program_source},
    {"g_file_get_contents", 4, get_file_contents},
    {"shrRoundUp", 2, round_up},
    {"shrLog", 1, libc_no_effect},
    {"shrLogEx", 3, libc_no_effect},
    {"oclLogBuildInfo", 2, libc_no_effect},
    {"oclLogPtx", 3, libc_no_effect},
};

static bool sdk_call(Machine *machine, const Function *function, const Call *call, Value *result) {
    return !function->body &&
           library_call(functions, G_N_ELEMENTS(functions), function->name, machine, call, result);
}

const LibraryModel sdk_model = {.call = sdk_call};
