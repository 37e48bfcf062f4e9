#include "analyzer/frontend/python/python.h"

#include "analyzer/core/error.h"
#include "analyzer/core/platform.h"
#include "analyzer/frontend/python/lower.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Some syntax errors take CPython exponential time to explain. It parses a megabyte in a few seconds.
enum { BASE_SECONDS = 10, TEXT_BYTES_PER_SECOND = 20 << 10 };

static const unsigned char script[] = {
#include "analyzer/frontend/python/syntax_tree.py.inc"
#include <string.h>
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

// A relative folder on the PATH, or an empty one, would let the files that are checked supply the program.
static char *find_python(void) {
    const char *search_path = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "/bin:/usr/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, "python3", NULL);
        if (g_path_is_absolute(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&path);
    }
    return NULL;
}

// One run of the script.
typedef struct {
    int input; // A file in memory, so that no pipe has to be fed and drained at once.
    unsigned most_seconds;
    char *error_output;
    int wait_status;
} ParserProcess;

static void prepare_child(void *data) {
    const ParserProcess *run = data;
    dup2(run->input, STDIN_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){run->most_seconds, run->most_seconds + 1});
}

static bool spawn_python(const char *python, const Source *source, ParserProcess *run, char **output,
                         GError **error) {
    run->input = platform_open_memory_file("source");
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PWD", "/", true);
    const char *saved_as =
        source->has_bom ? "" : source->encoding; // A byte-order mark outranks a declaration.
    // Isolated mode keeps the user's folder and environment from supplying a module, and `-S` saves time.
    const char *command[] = {python, "-I", "-S", "-c", (const char *)script, saved_as, NULL};
    g_autoptr(GError) failure = NULL;
    // It starts at the root, since a version manager's `python3` runs what a file in the working directory
    // names.
    const bool has_run = pwrite(run->input, source->text, source->length, 0) == (ssize_t)source->length &&
                         g_spawn_sync("/", (char **)command, environment, G_SPAWN_DEFAULT, prepare_child, run,
                                      output, &run->error_output, &run->wait_status, &failure);
    if (!has_run)
        fail_to_run(source, failure ? failure->message : g_strerror(errno), error);
    close(run->input);
    return has_run;
}

static bool run_script(const Source *source, char **output, GError **error) {
    g_autofree char *python = find_python();
    if (!python)
        return fail_to_run(source, "there is none in its absolute folders", error);
    ParserProcess run = {.most_seconds = BASE_SECONDS + source->length / TEXT_BYTES_PER_SECOND};
    if (!spawn_python(python, source, &run, output, error))
        return false;
    g_autofree char *error_output = run.error_output;
    if (WIFSIGNALED(run.wait_status) && WTERMSIG(run.wait_status) == SIGXCPU) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_LIMIT,
                    "%s: python3 takes more than the limit of %u seconds of processor time to parse it",
                    source->path, run.most_seconds);
        return false;
    }
    return run.wait_status == 0 ||
           fail_to_run(source, *error_output ? last_line(error_output) : "it ended without a word", error);
}

static void describe_syntax_error(const Source *source, PyNode *fault, GError **error) {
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
    const char *declared = syntax_text(tree, "text");
    if (declared)
        source = source_from_text(arena, source->path, declared, strlen(declared));
    Unit *unit = unit_new(arena, source, LANGUAGE_PYTHON);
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
