#include "analyzer/frontend/python/python.h"

#include "analyzer/core/error.h"
#include "analyzer/core/file_trace.h"
#include "analyzer/core/platform.h"
#include "analyzer/frontend/python/lower.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Some syntax errors take CPython exponential time to explain. It parses a megabyte in a few seconds.
enum { BASE_SECONDS = 10, TEXT_BYTES_PER_SECOND = 20 << 10 };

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

// The running script. Starting it takes longer than most modules take to parse.
typedef struct {
    const Arena *owner;
    GPid process; // 0 once it has ended.
    FILE *replies;
    int errors; // A file in memory, so that only one stream has to be drained.
    int wait_status;
} PythonParser;

static PythonParser *running_parser;

static void end_parser(PythonParser *parser) {
    if (parser->process) {
        fclose(parser->replies);
        while (waitpid(parser->process, &parser->wait_status, 0) < 0 && errno == EINTR) {
        }
    }
    parser->process = 0;
    if (running_parser == parser)
        running_parser = NULL;
}

static void free_parser(void *data) {
    PythonParser *parser = data;
    end_parser(parser);
    close(parser->errors);
    g_free(parser);
}

static void forbid_core_dump(void *data G_GNUC_UNUSED) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static PythonParser *start_parser(Arena *arena, const Source *source, GError **error) {
    g_autofree char *python = find_python();
    int ends[2];
    if (!python || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail_to_run(source, python ? g_strerror(errno) : "there is none in its absolute folders", error);
        return NULL;
    }
    file_trace_note(python, TRACED_CONTENTS);
    PythonParser *parser = arena_own(arena, g_new0(PythonParser, 1), free_parser);
    *parser = (PythonParser){.owner = arena, .errors = platform_open_memory_file("errors")};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PWD", "/", true);
    // Isolated mode keeps the user's folder and environment from supplying a module, and `-S` saves time.
    const char *command[] = {python, "-I", "-S", "-c", (const char *)script, NULL};
    g_autoptr(GError) failure = NULL;
    // It starts at the root, since a version manager's `python3` runs what a file in the working directory
    // names.
    const bool has_started = g_spawn_async_with_fds(
        "/", (char **)command, environment, G_SPAWN_DO_NOT_REAP_CHILD, forbid_core_dump, NULL,
        &parser->process, ends[1], ends[1], parser->errors, &failure);
    close(ends[1]);
    if (!has_started) {
        close(ends[0]);
        fail_to_run(source, failure->message, error);
        return NULL;
    }
    parser->replies = fdopen(ends[0], "r");
    return running_parser = parser;
}

static bool send_all(const PythonParser *parser, const char *bytes, size_t length) {
    while (length > 0) {
        const ssize_t sent = send(fileno(parser->replies), bytes, length, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes += MAX(sent, 0);
        length -= (size_t)MAX(sent, 0);
    }
    return true;
}

static bool run_script(Arena *arena, const Source *source, char **output, GError **error) {
    PythonParser *parser = running_parser && running_parser->owner == arena
                               ? running_parser
                               : start_parser(arena, source, error);
    if (!parser)
        return false;
    const unsigned most_seconds = BASE_SECONDS + source->length / TEXT_BYTES_PER_SECOND;
    // A byte-order mark outranks a declaration.
    g_autofree char *request = g_strdup_printf("%zu %u %s\n", (size_t)source->length, most_seconds,
                                               source->has_bom ? "" : source->encoding);
    size_t room = 0;
    if (send_all(parser, request, strlen(request)) && send_all(parser, source->text, source->length) &&
        getline(output, &room, parser->replies) > 0)
        return true;

    end_parser(parser);
    if (WIFSIGNALED(parser->wait_status) && WTERMSIG(parser->wait_status) == SIGXCPU) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_LIMIT,
                    "%s: python3 takes more than the limit of %u seconds of processor time to parse it",
                    source->path, most_seconds);
        return false;
    }
    g_autofree char *complaint = NULL;
    g_file_get_contents(platform_descriptor_path(parser->errors).text, &complaint, NULL, NULL);
    return fail_to_run(source, complaint && *complaint ? last_line(complaint) : "it ended without a word",
                       error);
}

static void describe_syntax_error(const Source *source, PyNode *fault, GError **error) {
    const json_int_t line = json_integer_value(syntax_child(fault, "line"));
    const json_int_t column = json_integer_value(syntax_child(fault, "column"));
    g_autofree char *place = line > 0 ? g_strdup_printf(":%lld:%lld", line, MAX(column, 1)) : g_strdup("");
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s%s: python3 cannot parse this file: %s",
                source->path, place, syntax_text(fault, "error"));
}

static json_t *read_tree(Arena *arena, const Source *source, GError **error) {
    g_autofree char *output = NULL;
    if (!run_script(arena, source, &output, error)) {
        file_trace_spoil(); // It may do better next time.
        return NULL;
    }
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
    g_autoptr(json_t) tree = read_tree(arena, source, error);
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
