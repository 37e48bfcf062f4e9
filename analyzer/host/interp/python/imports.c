// The project's own modules. An import only names one: its file is parsed and followed when a name from it is
// first used, so a large package costs no more than the part that the host touches.
#include "analyzer/frontend/python/imports.h"
#include "analyzer/frontend/python/python.h"
#include "analyzer/host/interp/python/python.h"

#include <stdlib.h>

enum {
    STEPS_PER_IMPORT = 16,
    MODULE_STEPS = 1 << 19, // For the definitions of one module, apart from the budget of whoever uses it.
    ALL_MODULE_STEPS = 1 << 22,
    // Parsing takes about a second for each megabyte. Modules with no sign of OpenCL give only sizes and
    // paths, so they get a small share.
    OPENCL_MODULE_BYTES = 8 << 20,
    OTHER_MODULE_BYTES = 512 << 10,
    MAX_IMPORT_DEPTH = 32, // Of names that are handed on, which may go round in a cycle.
};

struct PyModule {
    const char *stem;
    const Source *source; // NULL if it has no file that may be read.
    bool is_tried;
    Value scope;   // `None` unless it is being followed, or has been.
    Value initial; // Its names as its body left them, which is how an earlier `from` import found them.
};

static bool lies_in(const char *real, const char *folder) {
    g_autofree char *real_folder = folder ? realpath(folder, NULL) : NULL;
    return real_folder && g_str_has_prefix(real, real_folder) &&
           (real[strlen(real_folder)] == '/' || g_str_equal(real_folder, "/"));
}

// Checking a stranger's code must not bring this machine's other files into a report.
static const Source *read_module(Python *python, const char *stem) {
    const Machine *machine = python->machine;
    g_autofree char *file = python_module_file(stem);
    g_autofree char *real = file ? realpath(file, NULL) : NULL;
    g_autofree char *top = python_top_folder(machine->unit->source->path);
    if (!real || !(lies_in(real, machine->options->project_root) || lies_in(real, top)))
        return NULL;
    g_autofree char *shown = source_display_path(file);
    return source_load(machine->arena, shown, NULL);
}

static Value module_at(Python *python, const char *stem) {
    const Value token = py_intern(python, (PyObject){.sort = SORT_MODULE}, "module %s", stem);
    PyObject *object = py_object(python, token);
    if (!object->module) {
        object->module = ARENA_NEW(python->arena, PyModule);
        *object->module =
            (PyModule){.stem = arena_strdup(python->arena, stem), .scope = py_none(), .initial = py_none()};
    }
    return token;
}

static const Source *source_of(Python *python, PyModule *module) {
    if (!module->source && !module->is_tried)
        module->source = read_module(python, module->stem);
    module->is_tried |= !module->source;
    return module->source;
}

// As `package.module`, counted from the folder that holds the outermost package.
static char *dotted_name(const char *stem, const char *file) {
    g_autofree char *top = python_top_folder(file);
    g_autofree char *marker = g_build_filename(top, "__init__.py", NULL);
    const size_t root =
        g_file_test(marker, G_FILE_TEST_EXISTS) ? (size_t)(strrchr(top, '/') - top) : strlen(top);
    return g_strdelimit(g_strdup(strlen(stem) > root ? stem + root + 1 : ""), "/", '.');
}

Value py_open_module(Python *python, const Unit *unit) {
    g_autofree char *file = g_canonicalize_filename(unit->source->path, NULL);
    g_autofree char *stem = python_module_stem(file);
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *name = unit == python->machine->unit ? g_strdup("__main__") : dotted_name(stem, file);
    g_autofree char *package = dotted_name(folder, file);
    const Value scope =
        py_new_namespace(python, (PyObject){.sort = SORT_SCOPE, .parent = py_none(), .owner = py_none()});
    PyModule *module = py_object(python, module_at(python, stem))->module;
    *module = (PyModule){module->stem, unit->source, .is_tried = true, .scope = scope, .initial = scope};
    g_array_append_val(python->modules, scope);
    py_note_assignments(python, unit);
    python->declares_dtypes |=
        strstr(unit->source->text, "set_scalar_arg_dtypes") || strstr(unit->source->text, "set_arg_types");
    py_set_slot(python, scope, py_slot(python, "__name__"), py_str(python, name));
    py_set_slot(python, scope, py_slot(python, "__package__"), py_str(python, package));
    py_set_slot(python, scope, py_slot(python, "__file__"), py_str(python, file));
    return scope;
}

static bool may_afford(Python *python, const Source *source) {
    const bool has_opencl = python_leads_to_opencl(source);
    size_t *spent = has_opencl ? &python->opencl_module_bytes : &python->other_module_bytes;
    if (*spent + source->length > (has_opencl ? OPENCL_MODULE_BYTES : OTHER_MODULE_BYTES) ||
        python->module_steps > ALL_MODULE_STEPS) {
        python->machine->is_cut_short |= has_opencl;
        return false;
    }
    *spent += source->length;
    return true;
}

// The import came before any branch that is open, so every waiting path gets what the module makes.
static void follow(Python *python, PyModule *module, const Unit *unit) {
    Machine *machine = python->machine;
    Memory *memory = &machine->memory;
    const uint64_t steps = memory->steps, limit = machine->step_limit, module_steps = python->module_steps;
    const unsigned first_block = memory->block_count, widening_loops = machine->widening_loops;
    const Branch *widened_at = machine->widened_at;
    PyTrial *trial = g_steal_pointer(&python->trial);
    State *before = py_keep_state(python);
    machine->step_limit = steps + MODULE_STEPS;
    machine->widening_loops = 0;

    python->import_depth++;
    py_run_in(python, py_open_module(python, unit), unit->functions->pdata[PYTHON_MODULE_BODY]);
    python->import_depth--;

    const bool has_ended = !memory->state;
    py_end_keeping(python, before, has_ended);
    if (!has_ended) {
        module->initial = py_with_slots(python, *py_object(python, module->scope));
        state_set_cells(memory, memory->state, module->initial.pointer.block->id,
                        state_cells(memory->state, module->scope.pointer.block));
        if (py_is_exposed(py_host_module(python)))
            py_havoc_changeable(python);
        state_share(memory, first_block);
    } else {
        module->scope = module->initial = py_none();
    }
    machine->widening_loops = widening_loops;
    machine->widened_at = widened_at;
    python->trial = trial;
    machine->step_limit = limit + (memory->steps - steps);
    python->module_steps = module_steps + (memory->steps - steps);
}

// False if its names are not known. What is wrong with its file is said when that is checked itself.
static bool load(Python *python, PyModule *module) {
    const Source *source = source_of(python, module);
    if (!module->is_tried && machine_step(python->machine)) {
        module->is_tried = true;
        const Unit *unit =
            may_afford(python, source) ? python_compile(python->machine->arena, source, NULL) : NULL;
        if (unit)
            follow(python, module, unit);
    }
    return py_is_given(module->scope);
}

Value py_import(Python *python, const char *name) {
    const char *importer = python->call->site->loc.source->path;
    const char *question = arena_printf(python->arena, "%s:%s", importer, name);
    Value *known = g_hash_table_lookup(python->imports, question);
    python->machine->memory.steps += STEPS_PER_IMPORT;
    if (!known) {
        g_autofree char *stem = python_find_module(importer, name);
        if (!stem && *name != '.')
            stem = python_find_module(python->machine->unit->source->path, name);
        known = ARENA_NEW(python->arena, Value);
        if (stem || *name != '.')
            *known = stem ? module_at(python, stem) : py_external(python, name);
        g_hash_table_insert(python->imports, (char *)question, known);
    }
    return *known;
}

// Absent if there is none.
static Value submodule(Python *python, const PyModule *module, const char *name) {
    g_autofree char *stem = *name ? python_find_submodule(module->stem, name) : NULL;
    python->machine->memory.steps += STEPS_PER_IMPORT;
    return stem ? module_at(python, stem) : py_absent();
}

static bool has_word(Python *python, const Source *source, const char *word) {
    memory_count_read(&python->machine->memory, source->length);
    for (const char *at = source->text; *word && (at = strstr(at, word)); at++) {
        const char before = at > source->text ? at[-1] : ' ', after = at[strlen(word)];
        if (!g_ascii_isalnum(before) && !strchr("_.", before) && !g_ascii_isalnum(after) && after != '_')
            return true;
    }
    return false;
}

static bool may_bind(Python *python, PyModule *module, const char *name) {
    const Source *source = source_of(python, module);
    return source && (has_word(python, source, name) || strstr(source->text, "import *"));
}

// A name in one of the module's two scopes, which may stand for an import itself. Absent if it has none.
static Value find_name(Python *python, Value scope, const char *name) {
    const Value own = py_get_slot(python, scope, py_slot(python, name));
    return py_is_absent(own) ? py_starred_name(python, scope, name) : own;
}

static Value member(Python *python, PyModule *module, const char *name, bool is_as_imported) {
    const bool is_loaded =
        py_is_given(module->scope) ||
        ((may_bind(python, module, name) || g_str_has_prefix(name, "__")) && load(python, module));
    const Value found =
        is_loaded ? find_name(python, is_as_imported ? module->initial : module->scope, name) : py_absent();
    if (!py_is_absent(found))
        return py_resolve(python, found);
    const Value inner = submodule(python, module, name);
    const Value hook =
        is_loaded ? py_get_slot(python, module->scope, py_slot(python, "__getattr__")) : py_absent();
    if (!py_is_absent(inner) || py_sort(python, hook) != SORT_FUNCTION)
        return inner;
    return py_call(python, hook, &(PyArgs){.positional = {(Value[]){py_str(python, name)}, 1, false}});
}

Value py_module_member(Python *python, Value module, const char *name) {
    return member(python, py_object(python, module)->module, name, false);
}

Value py_module_scope(Python *python, Value module) {
    PyModule *found = py_object(python, module)->module;
    return load(python, found) ? found->scope : value_unknown();
}

Value py_import_from(Python *python, Value module, const char *name) {
    const PyObject *object = py_object(python, module);
    if (object->sort != SORT_MODULE)
        return py_get_attribute(python, module, name);
    if (py_is_given(object->module->scope)) {
        Value found = py_get_slot(python, object->module->scope, py_slot(python, name));
        if (py_is_absent(found))
            found = submodule(python, object->module, name);
        if (!py_is_absent(found))
            return found;
    }
    return py_intern(python, (PyObject){.sort = SORT_IMPORTED, .module = object->module, .name = name},
                     "imported %s:%s", object->module->stem, name);
}

Value py_resolve(Python *python, Value value) {
    const PyObject *object = py_object(python, value);
    if (object->sort != SORT_IMPORTED)
        return value;
    if (python->import_depth >= MAX_IMPORT_DEPTH || !machine_step(python->machine))
        return value_unknown();
    python->import_depth++;
    Value found = member(python, object->module, object->name, true);
    python->import_depth--;
    if (py_is_absent(found) || (value.may_be_null && found.kind == VALUE_NUMBER))
        return value_unknown();
    found.may_be_null |= value.may_be_null;
    return found;
}

// What `from module import *` gives for `name`, or absent.
static Value exported(Python *python, PyModule *module, const char *name) {
    if (python->import_depth >= MAX_IMPORT_DEPTH || !machine_step(python->machine) ||
        !may_bind(python, module, name) || !load(python, module))
        return py_absent();
    const Value list = py_get_slot(python, module->initial, py_slot(python, "__all__"));
    const Truth is_listed = py_is_absent(list)
                                ? py_holds(*name != '_')
                                : py_truth(python, py_binary(python, "In", py_str(python, name), list));
    if (is_listed == TRUTH_FALSE)
        return py_absent();
    python->import_depth++;
    const Value found = find_name(python, module->initial, name);
    python->import_depth--;
    return py_is_absent(found) && is_listed == TRUTH_TRUE && !py_is_absent(list)
               ? submodule(python, module, name)
               : found;
}

Value py_starred_name(Python *python, Value scope, const char *name) {
    PyObject *object = py_object(python, scope);
    Value found = py_absent();
    if (!object->stars || object->is_searched)
        return found;
    object->is_searched = true;
    for (unsigned i = object->stars->len; i-- > 0 && py_is_absent(found);) {
        const PyObject *from = object->stars->pdata[i];
        found = from->sort == SORT_MODULE ? exported(python, from->module, name)
                                          : py_library_export(python, from->name, name);
    }
    object->is_searched = false;
    return found;
}

void py_import_all(Python *python, Value module) {
    PyObject *from = py_object(python, module), *scope = py_object(python, python->scope);
    if (from->sort != SORT_MODULE && from->sort != SORT_EXTERNAL)
        return;
    if (!scope->stars)
        scope->stars = arena_ptr_array(python->arena);
    g_ptr_array_add(scope->stars, from);

    // Only the names that it may replace are looked for at once, as with defaults that a settings file
    // changes.
    g_autoptr(GArray) slots = py_bound_slots(python, python->scope);
    for (unsigned i = 0; from->sort == SORT_MODULE && i < slots->len; i++) {
        const unsigned slot = g_array_index(slots, unsigned, i);
        const char *name = python->slot_names->pdata[slot];
        const PySort sort = py_sort(python, py_get_slot(python, python->scope, slot));
        const Value value = *name == '_' || sort == SORT_EXTERNAL || sort == SORT_MODULE
                                ? py_absent()
                                : exported(python, from->module, name);
        if (!py_is_absent(value))
            py_set_slot(python, python->scope, slot, value);
    }
}

Value py_package_folder(Python *python, Value package) {
    const char *name = py_chars(python, package);
    if (name && (!*name || g_str_equal(name, "__main__")))
        name = ".";
    const PyObject *object = py_object(python, name ? py_import(python, name) : package);
    if (object->sort != SORT_MODULE)
        return value_unknown();
    const char *stem = object->module->stem;
    g_autofree char *folder =
        g_file_test(stem, G_FILE_TEST_IS_DIR) ? g_strdup(stem) : g_path_get_dirname(stem);
    return py_str(python, folder);
}
