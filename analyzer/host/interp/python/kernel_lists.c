// `Program.all_kernels()`. The order of its list is the driver's choice, so an item is known only once the
// host has asked for its name, or if it is the only one. Where the source's text does not settle which
// kernels there are, one nameless item stands for them all, and takes the name under which it is looked up.
#include "analyzer/frontend/lexer.h"
#include "analyzer/host/interp/python/python.h"

// The last identifier before the parameters, which attributes may precede.
static Token name_after(Token token) {
    Token name = token;
    for (int depth = 0; token.kind != TOKEN_END; token = lex_next(token)) {
        if (depth == 0 && token_is(token, "(") && !g_str_has_prefix(name.begin, "__attribute"))
            break;
        depth += token_nesting(token);
        name = depth == 0 && token.kind == TOKEN_IDENTIFIER ? token : name;
    }
    return name;
}

// Of strings. NULL if the preprocessor may add a kernel, or leave one out.
static GPtrArray *declared_kernels(Python *python, Value program) {
    const Text *source = py_object(python, program)->text;
    if (!source || !text_is_complete(source))
        return NULL;
    python->machine->memory.spent_bytes += source->length;
    GPtrArray *names = arena_ptr_array(python->arena);
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    bool is_in_directive = false;
    for (Token token = lex_first(source->bytes, LANGUAGE_OPENCL); token.kind != TOKEN_END;
         token = lex_next(token)) {
        is_in_directive = token_starts_directive(token) || (is_in_directive && !token.starts_line);
        if (token_starts_directive(token) && token_is(lex_next(token), "define")) {
            const Token macro = lex_next(lex_next(token));
            g_hash_table_add(macros,
                             arena_strndup(python->arena, macro.begin, (size_t)(macro.end - macro.begin)));
        } else if (token_starts_directive(token) && !token_is(lex_next(token), "pragma")) {
            return NULL;
        }
        if (!token_is(token, "kernel") && !token_is(token, "__kernel"))
            continue;
        token = name_after(token);
        char *name = arena_strndup(python->arena, token.begin, (size_t)(token.end - token.begin));
        if (is_in_directive || g_hash_table_contains(macros, name) || names->len == MAX_ITEMS / 2)
            return NULL;
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, name);
    }
    return names->len > 0 ? names : NULL;
}

Value py_all_kernels(Python *python, const PyArgs *args) {
    const GPtrArray *names = declared_kernels(python, py_first(args));
    const unsigned count = names ? names->len : 1;
    Value *items = ARENA_ARRAY(python->arena, Value, count);
    for (unsigned i = 0; i < count; i++)
        items[i] = py_token(python, (PyObject){.sort = SORT_LISTED_KERNEL,
                                               .receiver = py_first(args),
                                               .name = names ? names->pdata[i] : NULL,
                                               .is_identified = names && count == 1});
    return py_list(python, (PyItems){items, count, false});
}

Value py_listed_name(Python *python, PyObject *listed) {
    listed->is_identified = listed->name != NULL;
    if (listed->name)
        return py_str(python, listed->name);
    return py_intern(python, (PyObject){.sort = SORT_KERNEL_NAME, .receiver = py_token_of(listed)},
                     "name of %p", (void *)listed);
}

Value py_kernel_under(Python *python, Value name_token, Value item, const char *name) {
    const PyObject *listed = py_object(python, item);
    if (listed != py_object(python, py_object(python, name_token)->receiver))
        return value_unknown();
    const PyObject named = {.sort = SORT_LISTED_KERNEL,
                            .receiver = listed->receiver,
                            .name = arena_strdup(python->arena, name),
                            .is_identified = true};
    const Value kernel = py_intern(python, named, "kernel %s of %p", name, (const void *)listed);
    py_object(python, kernel)->is_lost |= listed->is_lost;
    return kernel;
}

void py_note_probe(Python *python, const char *name) {
    if (name)
        g_hash_table_add(python->probed, GUINT_TO_POINTER(py_slot(python, name)));
}

bool py_may_lack_kernel(Python *python, Value program, const char *name) {
    const Text *source = py_object(python, program)->text;
    if (!g_hash_table_contains(python->probed, GUINT_TO_POINTER(py_slot(python, name))) || !source ||
        !text_is_complete(source))
        return false;
    GPtrArray *names = declared_kernels(python, program);
    return !names || !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

Value py_listed_kernel(Python *python, Value value) {
    PyObject *listed = py_object(python, value);
    if (listed->sort != SORT_LISTED_KERNEL)
        return value;
    if (!listed->is_identified || py_may_lack_kernel(python, listed->receiver, listed->name)) {
        // Whichever it is, it is about to be changed unseen.
        py_object(python, listed->receiver)->has_lost_kernel = true;
        return value_unknown();
    }
    if (listed->kernel.kind != VALUE_HANDLE)
        listed->kernel =
            py_new_kernel(python, listed->receiver, py_object(python, py_str(python, listed->name))->text);
    if (listed->is_lost || py_object(python, listed->receiver)->has_lost_kernel)
        py_expose(python, listed->kernel);
    return listed->kernel;
}
