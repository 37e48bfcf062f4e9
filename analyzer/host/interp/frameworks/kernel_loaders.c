// Loaders of kernels. Nothing here looks into a kernel file: it is the model that finds out whether a name is
// that of one of the project's kernels, and a kernel that is none of them draws no finding.
#include "analyzer/host/interp/frameworks/helpers.h"

#include "analyzer/ir/walk.h"

#include <string.h>

enum {
    MAX_NAMES = 256,
    MAX_HOLDER_DEPTH = 6, // A smart pointer to a class with a smart pointer to a wrapper takes four.
};

#define SMART_POINTERS "std::shared_ptr,std::unique_ptr"

struct KernelLoad {
    Machine *machine;
    const Call *call;
    GPtrArray *names; // Of Text.
    bool is_list;
    bool has_unknown_string;
    const Text *program; // The source or the file that the loader is given, or NULL.
    GString *options;    // Those that it is given, each with a space after it.
    int out;             // The argument that it fills, or -1 for its result.
    bool is_hidden;      // Its result has a hidden type, and is used as a kernel.
};

// Holders

static bool is_kernel(const Type *type) {
    return handle_kind(type) == OBJECT_KERNEL ||
           (type_is_library_class(type) && wrapper_kind(type) == OBJECT_KERNEL);
}

static const Type *pointee_of(const Type *type) {
    return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY ? type->element
           : is_class(type, SMART_POINTERS ",std::vector")        ? element_of(type)
                                                                  : NULL;
}

static const Field *kernel_field(const Type *type, unsigned depth);

static bool holds_one_kernel(const Type *type, unsigned depth) {
    if (is_kernel(type) || handle_kind(type) || depth == 0)
        return is_kernel(type);
    return pointee_of(type) ? holds_one_kernel(pointee_of(type), depth - 1)
                            : kernel_field(type, depth) != NULL;
}

// NULL unless just one field holds kernels.
static const Field *kernel_field(const Type *type, unsigned depth) {
    if (type->kind != TYPE_RECORD || type_is_library_class(type))
        return NULL;
    const Field *found = NULL;
    for (unsigned i = 0; i < type->record->field_count; i++) {
        const Field *field = &type->record->fields[i];
        const Type *pointee = pointee_of(field->type);
        // A pointer to another struct of the user's leads to an owner or a pool, not to a part of this one.
        const bool leads_away =
            !is_kernel(field->type) && pointee && pointee->kind == TYPE_RECORD && !is_kernel(pointee);
        if (leads_away || !holds_one_kernel(field->type, depth - 1))
            continue;
        if (found)
            return NULL;
        found = field;
    }
    return found;
}

bool type_holds_one_kernel(const Type *type) {
    return holds_one_kernel(type, MAX_HOLDER_DEPTH);
}

// Whether what holds the kernels has room for several.
static bool holds_list(const Type *type) {
    const Type *pointee = pointee_of(type);
    if (is_kernel(type))
        return false;
    if (pointee && is_kernel(pointee))
        return !is_class(type, SMART_POINTERS);
    const Field *field = pointee ? NULL : kernel_field(type, MAX_HOLDER_DEPTH);
    return pointee ? holds_list(pointee) : field && holds_list(field->type);
}

// Results of a hidden type

static bool mark_sources(const Expr *expr, void *used) {
    if (expr->kind == EXPR_CALL && type_is_hidden(expr->type)) {
        g_hash_table_add(used, (Expr *)expr);
        return false;
    }
    if (expr->kind == EXPR_CALL && expr->type->kind != TYPE_RECORD) // `void *`, or an implicit `int`.
        g_hash_table_add(used, (Expr *)expr);
    if (expr->kind == EXPR_VARIABLE)
        g_hash_table_add(used, (Variable *)expr->variable);
    return expr->kind != EXPR_CALL && expr->kind != EXPR_INDEX && expr->kind != EXPR_FIELD;
}

// What a conversion to a kernel takes, or NULL.
static const Expr *converted_to_kernel(const Expr *expr) {
    if (handle_kind(expr->type) != OBJECT_KERNEL)
        return NULL;
    if (expr->kind == EXPR_CAST)
        return expr->operand;
    const Type *given = expr->kind == EXPR_CALL && expr->call.count == 1 ? expr->call.args[0]->type : NULL;
    return given && given->is_reference && type_is_hidden(given->element) ? expr->call.args[0] : NULL;
}

bool kernel_load_is_revealed_by(const Expr *expr) {
    const Expr *given = converted_to_kernel(expr);
    return given && (expr->kind == EXPR_CALL || expr_without_casts(given)->kind == EXPR_CALL ||
                     type_is_hidden(given->type));
}

static bool find_conversion(const Expr *expr, void *used) {
    walk_expr(converted_to_kernel(expr), &(Visitor){.expr = mark_sources, .data = used});
    return true;
}

static bool find_assignment(const Expr *expr, void *used) {
    if (expr->kind == EXPR_ASSIGN && expr->assign.target->kind == EXPR_VARIABLE &&
        g_hash_table_contains(used, expr->assign.target->variable))
        walk_expr(expr->assign.value, &(Visitor){.expr = mark_sources, .data = used});
    return true;
}

// Whether the function being followed converts the call's result to a kernel, at once or from a variable.
static bool is_used_as_kernel(Machine *machine, const Expr *call) {
    const Function *function = machine->frame->function;
    if (!machine->used_as_kernels)
        machine->used_as_kernels = arena_hash_table(machine->memory.arena, NULL, NULL);
    GHashTable *used = machine->used_as_kernels;
    if (g_hash_table_add(used, (Function *)function)) {
        walk_stmt(function->body, &(Visitor){.expr = find_conversion, .data = used});
        walk_stmt(function->body, &(Visitor){.expr = find_assignment, .data = used});
        for (unsigned i = function->variable_count; i-- > function->param_count;)
            if (g_hash_table_contains(used, function->variables[i]))
                walk_expr(function->variables[i]->init, &(Visitor){.expr = mark_sources, .data = used});
    }
    return g_hash_table_contains(used, call);
}

bool kernel_load_convert(Machine *machine, const Call *call, Value *result) {
    if (call->count != 1 || !converted_to_kernel(call->expr))
        return false;
    *result = word_get(machine, call->args[0], 0);
    return result->kind == VALUE_HANDLE;
}

// Arguments

static bool is_string(const Type *type) {
    const bool is_indirect = type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
    return is_class(type, STRINGS) ||
           (is_indirect && type->element->kind == TYPE_INT && type->element->size == 1);
}

static const Text *read_text(Machine *machine, CxxArgument string) {
    g_auto(TextBuilder) builder = text_builder();
    string_read(machine, string, &builder);
    return memory_keep_text(&machine->memory, &builder);
}

// It may have holes.
static bool may_be_name(const Text *text) {
    for (size_t i = 0; i < text->length; i++)
        if (!g_ascii_isalnum(text->bytes[i]) && text->bytes[i] != '_' && text->bytes[i] != TEXT_HOLE[0])
            return false;
    return text->length > 0;
}

// `{"a", "b", NULL}`, or a vector of strings. False if it is anything else, or is not all known.
static bool read_names(Machine *machine, CxxArgument list, GPtrArray *names) {
    const bool is_sequence = is_class(list.type, "std::vector,std::initializer_list");
    const Type *item = is_sequence ? element_of(list.type) : list.type->element;
    if (!item || !is_string(item))
        return false;
    const Value data = is_sequence ? sequence_data(machine, list) : argument_value(machine, list);
    if (!value_is_address(data))
        return false;
    const int64_t count = is_sequence
                              ? value_count(sequence_count(machine, list))
                              : (data.pointer.high - data.pointer.offset) / (int64_t)MAX(item->size, 1);
    for (int64_t i = 0; i < count; i++) {
        const CxxArgument string =
            argument_at(value_advance(data, value_integer(i), (int64_t)item->size), item);
        if (item->kind == TYPE_POINTER && value_is_zero(argument_value(machine, string)))
            break;
        const Text *name = read_text(machine, string);
        if (i == MAX_NAMES || !may_be_name(name) || !text_is_complete(name)) {
            g_ptr_array_set_size(names, 0);
            break;
        }
        g_ptr_array_add(names, (Text *)name);
    }
    return names->len > 0;
}

// The source that a string is, or that of the kernel file which it names, perhaps without its suffix; or
// NULL.
static const Text *program_of(Machine *machine, const Text *text) {
    if (strchr(text->bytes, '{'))
        return text_is_complete(text) && text_may_hold_kernel(text) ? text : NULL;
    if (strchr(text->bytes, ' ') || g_str_has_suffix(text->bytes, TEXT_HOLE) || text->length == 0)
        return NULL;
    g_autofree char *path = g_strconcat(text->bytes, strchr(text->bytes, '.') ? "" : ".cl", NULL);
    const Text *file = machine_read_file(machine, path);
    return file && (g_str_has_suffix(path, ".cl") || text_may_hold_kernel(file)) ? file : NULL;
}

static bool is_called_kernel_name(const Function *function, unsigned position) {
    return function && position < function->param_count &&
           g_regex_match_simple("^((kernel|func|function|entry)_?(name|point)?|kname)$",
                                function->variables[position]->name, G_REGEX_CASELESS, 0);
}

// Of a string, or of each in a list that is written out.
static void read_options(const KernelLoad *load, CxxArgument argument) {
    Machine *machine = load->machine;
    const Type *item =
        is_class(argument.type, "std::vector,std::initializer_list") ? element_of(argument.type) : NULL;
    const int64_t count = item && is_string(item) ? value_count(sequence_count(machine, argument)) : 0;
    for (int64_t i = 0; count <= MAX_NAMES && i < count; i++)
        read_options(load, argument_at(value_advance(sequence_data(machine, argument), value_integer(i),
                                                     (int64_t)item->size),
                                       item));
    g_auto(TextBuilder) text = text_builder();
    if (is_string(argument.type))
        string_read(machine, argument, &text);
    if (g_regex_match_simple("^\\s*-(D|I|cl-)", text.bytes->str, G_REGEX_RAW, 0))
        g_string_append_printf(load->options, "%s ", text.bytes->str);
}

// Sorts the strings into the names and the program. False if it is not plain which are the names.
static bool read_strings(KernelLoad *load, const Function *function) {
    Machine *machine = load->machine;
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    for (unsigned i = 0; i < load->call->count; i++) {
        const CxxArgument argument = written_argument(load->call, i);
        if (load->names->len == 0 && read_names(machine, argument, load->names))
            load->is_list = true;
        load->has_unknown_string |= type_is_hidden(argument.type) && function && i < function->param_count &&
                                    is_string(function->variables[i]->type);
        if (argument.type->kind == TYPE_POINTER && value_is_zero(argument_value(machine, argument)))
            continue;
        read_options(load, argument);
        if (!is_string(argument.type))
            continue;
        const Text *text = read_text(machine, argument);
        load->has_unknown_string |= g_str_equal(text->bytes, TEXT_HOLE);
        const bool is_name = load->names->len == 0 && may_be_name(text) && is_called_kernel_name(function, i);
        g_ptr_array_add(is_name ? load->names : strings, (Text *)text);
    }

    // A word is the file's name only if another string is left to be the kernel's.
    unsigned words = load->names->len > 0;
    for (unsigned i = 0; i < strings->len; i++)
        words += may_be_name(strings->pdata[i]);
    const bool has_names = load->names->len > 0;
    for (unsigned i = 0; i < strings->len && words > 0; i++) {
        const Text *text = strings->pdata[i];
        if (!load->program && (!may_be_name(text) || words > 1) &&
            (load->program = program_of(machine, text)))
            continue;
        // Beside a file, a later string that is not known at all holds the options.
        const bool is_options = load->program && load->names->len > 0 && g_str_equal(text->bytes, TEXT_HOLE);
        if (!has_names && may_be_name(text) && !is_options)
            g_ptr_array_add(load->names, (Text *)text);
    }
    return load->is_list || (load->names->len == 1 && text_is_complete(load->names->pdata[0]));
}

// The position of the one argument that can be given a kernel, or -1.
static int find_output(const Call *call) {
    int position = -1;
    for (unsigned i = 0; call->expr->call.count == call->count && i < call->count; i++) {
        const Type *type = call->expr->call.args[i]->type;
        if (type->kind != TYPE_POINTER || type->points_to_const || !type_holds_one_kernel(type->element))
            continue;
        if (position >= 0)
            return -1;
        position = (int)i;
    }
    return position;
}

// `label(kernel, "blur")` and `report(&state, "blur")` only use what they are given.
static bool fills_output(const KernelLoad *load) {
    const Type *type = load->call->expr->call.args[load->out]->type;
    if (load->program || load->is_list || (!type->is_reference && handle_kind(type->element)))
        return true;
    const Value held = word_get(load->machine, load->call->args[load->out], 0);
    return is_kernel(type->element) && value_is_zero(held);
}

static void free_string(void *string) {
    g_string_free(string, TRUE);
}

KernelLoad *kernel_load_begin(Machine *machine, const Function *function, const Call *call,
                              bool is_out_of_sight) {
    if (!call->expr || !call->site || !machine->frame || machine->unit->language == LANGUAGE_PYTHON ||
        (function && !function->loc.source && strstr(function->name, "::")))
        return NULL;
    bool has_strings = false;
    for (unsigned i = 0; i < call->count; i++) {
        const Type *type = written_argument(call, i).type;
        has_strings |= is_string(type) || is_string(pointee_of(type) ? pointee_of(type) : element_of(type));
    }
    if (!has_strings)
        return NULL;

    KernelLoad load = {.machine = machine, .call = call, .out = -1};
    const Type *holder = call->expr->type;
    if (!type_holds_one_kernel(holder)) {
        if (!is_out_of_sight)
            return NULL;
        load.is_hidden = is_used_as_kernel(machine, call->expr);
        if (!load.is_hidden && (load.out = find_output(call)) < 0)
            return NULL;
        holder = load.is_hidden ? holder : call->expr->call.args[load.out]->type;
    }
    load.names = arena_ptr_array(machine->memory.arena);
    load.options = arena_own(machine->memory.arena, g_string_new(NULL), free_string);
    if (!read_strings(&load, function) || (load.out >= 0 && !fills_output(&load)) ||
        (load.names->len > 1 && (load.is_hidden || !holds_list(holder))))
        return NULL;
    return arena_copy(machine->memory.arena, &load, 1, sizeof load);
}

bool kernel_load_needs_no_body(Machine *machine, const Function *function, const Call *call) {
    const KernelLoad *load = kernel_load_begin(machine, function, call, false);
    return load && load->is_list && !load->program && load->has_unknown_string;
}

// Kernels

// A loader that is told no program may only look the kernel up, and so may one that is asked for it twice.
// Other code may then have set its arguments.
static bool may_be_shared(const KernelLoad *load, const Text *name) {
    const Source *host = load->call->site->loc.source;
    g_autofree char *literal = g_strdup_printf("\"%s\"", name->bytes);
    const char *first = host ? strstr(host->text, literal) : NULL;
    const char *next_line = first ? strchr(first, '\n') : NULL;
    return !(load->program || load->is_list) || !next_line || strstr(next_line, literal);
}

// The loader builds it out of sight, and may add options of its own.
static Handle make_program(const KernelLoad *load) {
    Machine *machine = load->machine;
    const ApiCall *row = api_find("clCreateProgramWithSource");
    Operand operands[API_MAX_PARAMS] = {0};
    if (load->program)
        operands[api_position(row, ROLE_SOURCE)] = operand_of_text(load->program);
    const Handle program = ++machine->last_handle;
    machine_send(machine, (ApiEvent){.call = row,
                                     .operands = operands,
                                     .result = program,
                                     .site = load->call->site,
                                     .is_managed = true});
    if (load->options->len == 0)
        return program;

    g_auto(TextBuilder) options = text_builder();
    text_append_computed(&options, load->options->str, load->options->len, load->call->site->loc);
    text_append_hole(&options);
    const ApiCall *build = api_find("clBuildProgram");
    Operand given[API_MAX_PARAMS] = {0};
    given[api_position(build, ROLE_SUBJECT)] = operand_of_handle(program);
    given[api_position(build, ROLE_OPTIONS)] = operand_of_text(memory_keep_text(&machine->memory, &options));
    machine_send(machine,
                 (ApiEvent){.call = build, .operands = given, .site = load->call->site, .is_managed = true});
    return program;
}

// Puts the kernels one after another from `address` on.
static void make_kernels(const KernelLoad *load, Value address) {
    Machine *machine = load->machine;
    const ApiCall *row = api_find("clCreateKernel");
    Operand operands[API_MAX_PARAMS] = {0};
    const Handle program = load->program || load->options->len > 0 ? make_program(load) : 0;
    if (program)
        operands[api_position(row, ROLE_PARENT)] = operand_of_handle(program);
    // The model takes a program that is out of sight to have been built there, with any options.
    if (program && load->options->len == 0)
        memory_expose(&machine->memory, value_handle(program), EXPOSED_TO_READS);
    for (unsigned i = 0; i < load->names->len; i++) {
        operands[api_position(row, ROLE_NAME)] = operand_of_text(load->names->pdata[i]);
        Value kernel = value_handle(++machine->last_handle);
        kernel.may_be_null = true;
        machine_send(machine, (ApiEvent){.call = row,
                                         .operands = operands,
                                         .result = kernel.handle,
                                         .site = load->call->site,
                                         .is_managed = true});
        if (may_be_shared(load, load->names->pdata[i])) {
            memory_expose(&machine->memory, kernel, EXPOSED_TO_READS);
            points_to_expose(machine, kernel);
        }
        const Value slot = value_word_at(address, i);
        points_to_store(machine, slot.location, wrapper_handle_type(OBJECT_KERNEL), kernel);
        word_set(machine, slot, 0, kernel);
    }
    if (load->options->len > 0)
        memory_expose(&machine->memory, value_handle(program), EXPOSED_TO_READS);
}

// Goes down to the kernels of the object at `address`, and makes what is not known on the way.
static void fill(const KernelLoad *load, Value address, const Type *type) {
    Machine *machine = load->machine;
    const Type *pointee = pointee_of(type);
    const Value held = word_get(machine, address, 0);
    if (is_kernel(type)) {
        if (held.kind == VALUE_UNKNOWN)
            make_kernels(load, address);
    } else if (type->kind == TYPE_ARRAY) {
        if (load->names->len <= type->count)
            fill(load, address, pointee);
    } else if (pointee && (held.kind == VALUE_UNKNOWN || value_is_address(held))) {
        Value target = held;
        if (held.kind == VALUE_UNKNOWN) {
            target = allocate_elements(machine, value_unknown(), value_unknown(), pointee);
            target.may_be_null = !type->is_reference;
            word_set(machine, address, 0, target);
        }
        target.location = is_kernel(pointee) ? address.location : target.location;
        fill(load, target, pointee);
    } else if (!pointee && kernel_field(type, MAX_HOLDER_DEPTH)) {
        const Field *field = kernel_field(type, MAX_HOLDER_DEPTH);
        Value inner = value_field_at(address, field);
        inner.location = location_of_field(machine->points_to, address.location, type, field);
        fill(load, inner, field->type);
    }
}

Value kernel_load_end(const KernelLoad *load, Value result) {
    if (!load || !load->machine->memory.state)
        return result;
    Memory *memory = &load->machine->memory;
    const Call *call = load->call;
    if (load->out >= 0) {
        fill(load, call->args[load->out], call->expr->call.args[load->out]->type->element);
        return result;
    }
    const Type *type = load->is_hidden ? wrapper_handle_type(OBJECT_KERNEL) : call->expr->type;
    const Value storage = memory_allocate(memory, (int64_t)type->size, value_unknown());
    memory_store(memory, storage, type, result);
    fill(load, storage, type);
    const Value filled = memory_load(memory, storage, type);
    const unsigned displaced = memory->displaced->len;
    memory_close(memory, storage.pointer.block);
    g_array_set_size(memory->displaced, displaced);
    return filled.kind == VALUE_UNKNOWN ? result : filled;
}
