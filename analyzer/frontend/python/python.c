#include "analyzer/frontend/python/python.h"

#include "analyzer/core/error.h"
#include "analyzer/frontend/python/lower.h"

#include <gio/gio.h>

static const unsigned char script[] = {
#include "analyzer/frontend/python/syntax_tree.py.inc"
    0};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static bool fail_to_run(const Source *source, const char *cause, GError **error) {
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT,
                "%s: reading a Python host needs a working python3 (3.8 or later) on the PATH: %s",
                source->path, cause);
    return false;
}

static const char *last_line(char *text) {
    const char *line_end = strrchr(g_strchomp(text), '\n');
    return line_end ? line_end + 1 : text;
}

static bool run_script(const Source *source, char **output, GError **error) {
    g_autoptr(GError) failure = NULL;
    // Isolated mode keeps the user's folder and environment from supplying a module, and `-S` saves time.
    g_autoptr(GSubprocess) python = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE,
        &failure, "python3", "-I", "-S", "-c", (const char *)script, NULL);
    g_autofree char *complaint = NULL;
    if (!python || !g_subprocess_communicate_utf8(python, source->text, NULL, output, &complaint, &failure))
        return fail_to_run(source, failure->message, error);
    return g_subprocess_get_successful(python) ||
           fail_to_run(source, *complaint ? last_line(complaint) : "it ended without a word", error);
}

static void describe_syntax_error(const Source *source, Syntax *fault, GError **error) {
    const json_int_t line = json_integer_value(syntax_child(fault, "line"));
    const json_int_t column = json_integer_value(syntax_child(fault, "column"));
    g_autofree char *place = line > 0 ? g_strdup_printf(":%lld:%lld", line, MAX(column, 1)) : g_strdup("");
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s%s: python3 cannot parse this file: %s",
                source->path, place, syntax_text(fault, "error"));
}

static json_t *read_tree(const Source *source, GError **error) {
    g_autofree char *output = NULL;
    if (!run_script(source, &output, error))
        return NULL;
    json_error_t failure;
    g_autoptr(json_t) tree = json_loads(output, JSON_ALLOW_NUL, &failure);
    if (!tree)
        fail_to_run(source, failure.text, error);
    else if (syntax_text(tree, "error"))
        describe_syntax_error(source, tree, error);
    else
        return g_steal_pointer(&tree);
    return NULL;
}

Unit *python_compile(Arena *arena, const Source *source, GError **error) {
    g_autoptr(json_t) tree = read_tree(source, error);
    if (!tree)
        return NULL;
    Unit *unit = ARENA_NEW(arena, Unit);
    *unit = (Unit){
        .source = source,
        .language = LANGUAGE_PYTHON,
        .functions = arena_ptr_array(arena),
        .kernels = arena_ptr_array(arena),
        .globals = arena_ptr_array(arena),
        .headers = arena_ptr_array(arena),
        .skipped = arena_array(arena, sizeof(Loc)),
        .diagnostics = arena_ptr_array(arena),
    };
    PyLowerer lowerer = {
        .arena = arena,
        .unit = unit,
        .is_python_2 = json_is_true(syntax_child(tree, "is_python_2")),
        .names = arena_hash_table(arena, g_str_hash, g_str_equal),
        .hidden = arena_ptr_array(arena),
        .loc = {.source = source},
    };
    pylower_module(&lowerer, tree);
    return unit;
}
