// Launches through objects that are not known, which are told by the look of their arguments. Their kernels
// are found by name.
#include "analyzer/host/interp/python/python.h"

// Whether the call's argument at `position`, counted from 1, is written with a word that matches `pattern`.
static bool is_written_with(const Python *python, unsigned position, const char *pattern) {
    const Expr *call = python->call->expr;
    const Loc loc = position < call->call.count ? call->call.args[position]->loc : (Loc){0};
    g_autofree char *text = loc.source ? g_strndup(loc.source->text + loc.begin, loc.end - loc.begin) : NULL;
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// As `numpy.int32(n)`, a buffer and an array's `.data` are, which little but a kernel takes.
static bool is_kernel_argument(const Python *python, Value value) {
    const PyObject *object = py_object(python, value);
    return object->sort == SORT_BUFFER || object->sort == SORT_IMAGE || object->sort == SORT_LOCAL_MEMORY ||
           (object->sort == SORT_NUMPY && (object->is_cast || object->shape.rank == 0)) ||
           (object->sort == SORT_EXTERNAL && g_str_equal(object->name, "data"));
}

static bool looks_like_launch(const Python *python, const PyArgs *args) {
    const PySort queue = py_sort(python, py_arg(args, 1, NULL));
    const PySort global = py_sort(python, py_arg(args, 2, NULL));
    const PySort local = py_sort(python, py_arg(args, 3, NULL));
    const bool is_global_unknown = global == SORT_EXTERNAL || global == SORT_UNKNOWN;
    const bool is_local_unknown = local == SORT_EXTERNAL || local == SORT_UNKNOWN;
    if ((queue != SORT_QUEUE && queue != SORT_EXTERNAL && queue != SORT_UNKNOWN) ||
        !(sort_is_sequence(global) || is_global_unknown) ||
        !(sort_is_sequence(local) || local == SORT_NONE || is_local_unknown))
        return false;
    if ((queue == SORT_QUEUE && local == SORT_NONE) ||
        (global == SORT_TUPLE && (local == SORT_NONE || local == SORT_TUPLE)))
        return true;

    // With less to go by, the names must fit too, since a wrapper may have its kernel's name.
    static const char size_words[] = "size|shape|range|global|local|grid|block|group|wg|[gl]ws";
    bool has_kernel_argument = false;
    for (unsigned i = 4; i < args->positional.count; i++)
        has_kernel_argument |= is_kernel_argument(python, args->positional.items[i]);
    return has_kernel_argument && (queue == SORT_QUEUE || is_written_with(python, 1, "queue")) &&
           (!is_global_unknown || local == SORT_NONE || is_written_with(python, 2, size_words)) &&
           (!is_local_unknown || is_written_with(python, 3, size_words));
}

// One of the programs that were lost from sight, if all of them that may have the kernel share one source.
static Value lost_program(const Python *python, const char *name) {
    Value found = value_unknown();
    for (unsigned i = 0; i < python->programs->len; i++) {
        const Value program = g_array_index(python->programs, Value, i);
        const Text *source = py_object(python, program)->text, *other = py_object(python, found)->text;
        if (!machine_has_lost_track(python->machine, program.handle) ||
            (source && !strstr(source->bytes, name)))
            continue;
        if (!source || (other && !g_str_equal(source->bytes, other->bytes)))
            return value_unknown();
        found = program;
    }
    return found;
}

static Value launch_by_name(Python *python, const char *name, const PyArgs *args) {
    const Value kernel =
        py_new_kernel(python, lost_program(python, name), py_object(python, py_str(python, name))->text);
    const PyArgs rest = py_args_after(args, 1);
    py_expose(python, kernel); // It may be one that was kept under its name, with dtypes declared.
    return py_call(python, kernel, &rest);
}

// `program.run_kernel("blur", shape, None, image.data, numpy.int32(n))`: a library's wrapper that has the
// queue. Unless all that follows the sizes is ready for the kernel, the wrapper must be converting it.
static bool looks_like_wrapped_launch(const Python *python, const PyArgs *args) {
    const PySort global = py_sort(python, py_arg(args, 2, NULL)),
                 local = py_sort(python, py_arg(args, 3, NULL));
    bool has_scalar = false;
    for (unsigned i = 4; i < args->positional.count; i++) {
        const PySort sort = py_sort(python, args->positional.items[i]);
        if (!is_kernel_argument(python, args->positional.items[i]) && sort != SORT_UNKNOWN &&
            sort != SORT_EXTERNAL && sort != SORT_NONE)
            return false;
        has_scalar |= sort == SORT_NUMPY;
    }
    return has_scalar && (global == SORT_TUPLE || global == SORT_UNKNOWN || global == SORT_EXTERNAL) &&
           (local == SORT_NONE || local == SORT_TUPLE);
}

Value py_call_unseen_method(Python *python, const char *name, const PyArgs *args) {
    if (looks_like_launch(python, args))
        return launch_by_name(python, name, args);
    const char *named = py_chars(python, py_arg(args, 1, NULL));
    if (!named || !strstr(name, "kernel"))
        return py_absent();
    // `kernels.get_kernel("blur")` is taken for `kernels.blur`.
    if (args->positional.count == 2 && args->named.count == 0 && g_str_has_prefix(name, "get"))
        return py_method(python, py_first(args), named);
    if (!looks_like_wrapped_launch(python, args))
        return py_absent();
    Value *items = arena_copy(python->arena, args->positional.items, args->positional.count, sizeof(Value));
    items[1] = value_unknown(); // The queue takes the name's place.
    PyArgs launch = *args;
    launch.positional.items = items;
    return launch_by_name(python, named, &launch);
}
