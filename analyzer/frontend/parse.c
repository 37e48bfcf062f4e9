#include "analyzer/frontend/parse.h"

#include "analyzer/core/error.h"
#include "analyzer/frontend/forecast.h"
#include "analyzer/frontend/guard.h"
#include "analyzer/frontend/text.h"

#include <string.h>

// One of clang's locations in our terms.
typedef struct {
    Loc loc;  // Empty, but for a location in a macro's body, where it is that macro's use.
    Loc use;  // Where the outermost macro around the location starts, or no place.
    Loc body; // Where it is written in a macro's body, or no place.
} Point;

typedef struct {
    unsigned number; // Clang's, for the location.
    Point point;
} KnownPoint;

enum { KNOWN_POINTS = 251 };

// Clang numbers the bytes of a file in order, from `first`.
typedef struct {
    const Source *source;
    unsigned first;
} Window;

struct Parse {
    Arena *arena;
    const Source *source;
    const GPtrArray *args;
    GArray *unsaved;       // Of CXUnsavedFile: the files whose text clang takes from us.
    GHashTable *header_at; // Display path to Source.
    Watch watch;
    bool is_host;
    bool needs_rerun;
    bool keeps_record; // Of what the preprocessor did. It costs time.

    // From the last run of clang.
    CXTranslationUnit clang;
    GPtrArray *included;   // Of CXFile.
    GHashTable *source_of; // CXFile to Source, for the user's files.
    GPtrArray *headers;
    GArray *errors;

    // Answers that are kept for the next to ask.
    GHashTable *macro_names;
    Window window;
    KnownPoint known_points[KNOWN_POINTS];
    Loc last_use, outermost_use;
};

Arena *parse_arena(const Parse *parse) {
    return parse->arena;
}

CXTranslationUnit parse_translation_unit(const Parse *parse) {
    return parse->clang;
}

const GArray *parse_errors(const Parse *parse) {
    return parse->errors;
}

GPtrArray *parse_headers(const Parse *parse) {
    return parse->headers;
}

Watch parse_watch(const Parse *parse) {
    Watch watch = parse->watch;
    for (unsigned i = 0; i < parse->headers->len; i++)
        watch.text_bytes += ((const Source *)parse->headers->pdata[i])->length;
    return watch;
}

const char *parse_string(Parse *parse, CXString string) {
    const char *text = clang_getCString(string);
    const char *copy = text && *text ? arena_strdup(parse->arena, text) : "";
    clang_disposeString(string);
    return copy;
}

// Places

typedef void Locator(CXSourceLocation, CXFile *, unsigned *line, unsigned *column, unsigned *offset);

static Loc locate(const Parse *parse, Locator *locator, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    locator(location, &file, NULL, NULL, &offset);
    const Source *source = g_hash_table_lookup(parse->source_of, file);
    return source && offset <= source->length ? (Loc){source, offset, offset} : (Loc){0};
}

static bool same_start(Loc a, Loc b) {
    return a.source == b.source && a.begin == b.begin;
}

static Loc token_at(Loc start) {
    if (start.source)
        start.end = (uint32_t)(text_skip_token(start.source->text + start.begin) - start.source->text);
    return start;
}

// The name of a macro, with its arguments.
static Loc macro_use_at(Parse *parse, Loc start) {
    if (!start.source)
        return start;
    if (!same_start(start, parse->last_use)) {
        parse->last_use = token_at(start);
        const char *text = start.source->text;
        const char *next = text_skip_blanks(text + parse->last_use.end);
        if (*next == '(')
            parse->last_use.end = (uint32_t)(text_skip_group(next) - text);
    }
    return parse->last_use;
}

static Point resolve(Parse *parse, CXSourceLocation location) {
    Point point = {.loc = locate(parse, clang_getFileLocation, location)};
    if (!point.loc.source)
        return point;
    const Loc spelling = parse_spelling(parse, location);
    if (!same_start(point.loc, spelling)) {
        point.body = spelling;
        if (!same_start(point.loc, parse->outermost_use))
            parse->outermost_use = locate(parse, clang_getExpansionLocation, location);
        point.use = parse->outermost_use;
        point.loc = macro_use_at(parse, point.loc);
        return point;
    }
    const Loc use = locate(parse, clang_getExpansionLocation, location);
    if (!same_start(point.loc, use))
        point.use = use;
    else
        parse->window = (Window){point.loc.source, location.int_data - point.loc.begin};
    return point;
}

// Asking libclang about every location would take longer than the rest of the lowering.
static Point point_at(Parse *parse, CXSourceLocation location) {
    const Window window = parse->window;
    const uint32_t offset = location.int_data - window.first;
    if (window.source && offset <= window.source->length)
        return (Point){.loc = {window.source, offset, offset}};
    KnownPoint *known = &parse->known_points[location.int_data % KNOWN_POINTS];
    if (known->number != location.int_data)
        *known = (KnownPoint){location.int_data, resolve(parse, location)};
    return known->point;
}

Loc parse_spelling(Parse *parse, CXSourceLocation location) {
    return locate(parse, clang_getSpellingLocation, location);
}

Loc parse_range(Parse *parse, CXSourceRange range) {
    Point first = point_at(parse, clang_getRangeStart(range));
    Point last = point_at(parse, clang_getRangeEnd(range));
    // A range that leaves a macro's arguments takes in the whole use.
    if (!same_start(first.use, last.use)) {
        if (first.use.source)
            first.loc = first.use;
        if (last.use.source)
            last.loc = macro_use_at(parse, last.use);
    }
    if (first.loc.source != last.loc.source)
        return token_at(first.loc);
    if (last.loc.end <= first.loc.begin && first.use.source)
        return macro_use_at(parse, first.use);
    return (Loc){first.loc.source, MIN(first.loc.begin, last.loc.begin), MAX(first.loc.end, last.loc.end)};
}

Loc parse_token(Parse *parse, CXSourceLocation location) {
    const Loc loc = point_at(parse, location).loc;
    return loc.begin == loc.end ? token_at(loc) : loc;
}

const Loc *parse_macro_body(Parse *parse, CXSourceLocation location) {
    const Loc token = token_at(point_at(parse, location).body);
    return token.source ? arena_copy(parse->arena, &token, 1, sizeof token) : NULL;
}

// Macro names

static void add_macro_name(Parse *parse, const char *name) {
    g_hash_table_add(parse->macro_names, g_strndup(name, text_skip_word(name) - name));
}

static void add_macro_names(Parse *parse, const Source *source) {
    for (const char *name = text_next_macro_name(source->text); name; name = text_next_macro_name(name))
        add_macro_name(parse, name);
}

// Clang's own record of the macros would slow every parse down.
bool parse_may_be_macro(Parse *parse, const char *name) {
    if (!parse->macro_names) {
        parse->macro_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        add_macro_names(parse, parse->source);
        for (unsigned i = 0; i < parse->headers->len; i++)
            add_macro_names(parse, parse->headers->pdata[i]);
        for (unsigned i = 0; i < parse->args->len; i++) {
            const char *arg = parse->args->pdata[i];
            if (g_str_has_prefix(arg, "-D"))
                add_macro_name(parse, text_skip_blanks(arg + 2));
        }
    }
    return g_hash_table_contains(parse->macro_names, name);
}

// Headers

static bool is_system_path(const char *path) {
    static const char *const folders[] = {CLCHECK_CLANG_RESOURCE_DIR "/", "/usr/include/",
                                          "/usr/local/include/", SUPPLIED_FOLDER "/"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (g_str_has_prefix(path, folders[i]))
            return true;
    // Clang finds the C++ library from GCC's folder, by a path that winds through links.
    return path[0] == '/' && strstr(path, "/lib/gcc/");
}

static void give_text_to_clang(Parse *parse, const char *path, const Source *source) {
    const struct CXUnsavedFile file = {path, source->text, source->length};
    g_array_append_val(parse->unsaved, file);
    parse->needs_rerun = true;
}

// A directive counts only outside the regions that `#if` skips.
static void keep_record_for(Parse *parse, const Source *source) {
    if (!parse->keeps_record && strstr(source->text, "clcheck:") && strstr(source->text, "endif"))
        parse->keeps_record = parse->needs_rerun = true;
}

GArray *parse_skipped(Parse *parse) {
    GArray *skipped = arena_array(parse->arena, sizeof(Loc));
    CXSourceRangeList *list = clang_getAllSkippedRanges(parse->clang);
    for (unsigned i = 0; i < list->count; i++) {
        const Loc loc = parse_range(parse, list->ranges[i]);
        if (loc.source)
            g_array_append_val(skipped, loc);
    }
    clang_disposeSourceRangeList(list);
    return skipped;
}

static const Source *load_header(Parse *parse, const char *path, GError **error) {
    g_autofree char *shown = source_display_path(path);
    Source *header = g_hash_table_lookup(parse->header_at, shown);
    if (header)
        return header;
    header = source_load(parse->arena, path, error);
    if (!header)
        return NULL;
    g_hash_table_insert(parse->header_at, g_steal_pointer(&shown), header);
    if (header->has_bom || g_ascii_strcasecmp(header->encoding, "UTF-8") != 0)
        give_text_to_clang(parse, path, header);
    keep_record_for(parse, header);
    return header;
}

static void note_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    (void)stack;
    (void)depth;
    Parse *parse = data;
    g_ptr_array_add(parse->included, file);
}

// Many projects keep their own copy of OpenCL's C++ bindings, which are a library all the same.
static bool is_copy_of_bindings(const Source *header) {
    return strstr(header->text, "The Khronos Group") && strstr(header->text, "\nnamespace cl");
}

static bool load_headers(Parse *parse, const char *main_path, GError **error) {
    CXFile main_file = clang_getFile(parse->clang, main_path);
    clang_getInclusions(parse->clang, note_inclusion, parse);
    for (unsigned i = 0; i < parse->included->len; i++) {
        CXFile file = parse->included->pdata[i];
        const Source *source = parse->source;
        if (!clang_File_isEqual(file, main_file)) {
            const char *path = parse_string(parse, clang_getFileName(file));
            if (is_system_path(path))
                continue;
            source = load_header(parse, path, error);
            if (!source)
                return false;
            if (is_copy_of_bindings(source))
                continue;
            if (!g_ptr_array_find(parse->headers, source, NULL))
                g_ptr_array_add(parse->headers, (void *)source);
        }
        g_hash_table_insert(parse->source_of, file, (void *)source);
    }
    return true;
}

// Running clang

// What one of clang's errors says of the job, where it says nothing of the code.
static bool check_job(Parse *parse, CXDiagnostic diagnostic, const char *message, GError **error) {
    static const struct {
        const char *clang, *ours;
    } limits[] = {
        {"bracket nesting level exceeded*", "brackets nest deeper than the limit of 256"},
        {"#include nested too deeply", "includes nest deeper than the limit of 200, or form a cycle"},
        {"*ran out of source locations*", "its macros and includes expand past the limit of 2 GiB"},
    };
    const char *path = parse->source->path;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (g_pattern_match_simple(limits[i].clang, message)) {
            g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_LIMIT, "%s: %s", path, limits[i].ours);
            return false;
        }
    }
    // A host goes on without a header, however it asked for it.
    if (parse->is_host || !g_pattern_match_simple("'*' file not found*", message))
        return true;
    CXFile includer = NULL;
    clang_getFileLocation(clang_getDiagnosticLocation(diagnostic), &includer, NULL, NULL, NULL);
    if (!includer)
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: -include %s", path, message);
    return includer != NULL;
}

// A macro from a host's missing header may need no semicolon. Clang supplies one, and nothing is lost.
static bool is_harmless(const Parse *parse, const char *message) {
    return parse->is_host && g_str_equal(message, "expected ';' after expression");
}

static bool collect_errors(Parse *parse, GError **error) {
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(parse->clang);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        const char *message = parse_string(parse, clang_getDiagnosticSpelling(diagnostic));
        if (!check_job(parse, diagnostic, message, error))
            return false;
        if (is_harmless(parse, message))
            continue;
        const Loc loc = parse_token(parse, clang_getDiagnosticLocation(diagnostic));
        g_array_append_val(parse->errors, loc);
    }
    return true;
}

static CXIndex shared_index(void) {
    static CXIndex index;
    if (!index) {
        // Clang is to run on the caller's stack, which is larger than its own, and a crash is to be a crash.
        g_setenv("LIBCLANG_NOTHREADS", "1", true);
        g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
        index = clang_createIndex(false, false);
    }
    return index;
}

static bool run_clang(Parse *parse, const char *path, GError **error) {
    g_clear_pointer(&parse->clang, clang_disposeTranslationUnit);
    g_ptr_array_set_size(parse->included, 0);
    g_ptr_array_set_size(parse->headers, 0);
    g_hash_table_remove_all(parse->source_of);
    CXIndex index = shared_index();
    guard_start(parse->watch);
    const enum CXErrorCode code = clang_parseTranslationUnit2(
        index, path, (const char *const *)parse->args->pdata, (int)parse->args->len,
        &g_array_index(parse->unsaved, struct CXUnsavedFile, 0), parse->unsaved->len,
        CXTranslationUnit_KeepGoing |
            (parse->keeps_record ? CXTranslationUnit_DetailedPreprocessingRecord : 0),
        &parse->clang);
    if (!guard_stop(error))
        return false;
    if (code != CXError_Success) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INTERNAL, "%s: clang could not parse it (error %d)",
                    parse->source->path, code);
        return false;
    }
    return load_headers(parse, path, error);
}

Parse *parse_new(Arena *arena, const Source *source, const GPtrArray *args, const GArray *supplied,
                 GError **error) {
    const char *runaway = forecast_runaway(arena, source);
    if (runaway && forecast_is_sure(source)) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_LIMIT, "%s", runaway);
        return NULL;
    }
    g_autoptr(Parse) parse = g_new(Parse, 1);
    *parse = (Parse){
        .arena = arena,
        .source = source,
        .args = args,
        .watch = {source->path, source->length, runaway},
        .is_host = supplied != NULL,
        .unsaved = g_array_new(false, false, sizeof(struct CXUnsavedFile)),
        .header_at = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .included = g_ptr_array_new(),
        .source_of = g_hash_table_new(NULL, NULL),
        .headers = arena_ptr_array(arena),
        .errors = g_array_new(false, false, sizeof(Loc)),
    };
    const char *path = source->path[0] == '-' ? arena_printf(arena, "./%s", source->path) : source->path;
    if (supplied)
        g_array_append_vals(parse->unsaved, supplied->data, supplied->len);
    give_text_to_clang(parse, path, source);
    keep_record_for(parse, source);

    // Only a run tells which headers there are. Another follows if one of them needs more than it got.
    while (parse->needs_rerun) {
        parse->needs_rerun = false;
        if (!run_clang(parse, path, error))
            return NULL;
    }
    return collect_errors(parse, error) ? g_steal_pointer(&parse) : NULL;
}

void parse_free(Parse *parse) {
    g_clear_pointer(&parse->clang, clang_disposeTranslationUnit);
    g_clear_pointer(&parse->macro_names, g_hash_table_unref);
    g_array_unref(parse->unsaved);
    g_hash_table_unref(parse->header_at);
    g_ptr_array_unref(parse->included);
    g_hash_table_unref(parse->source_of);
    g_array_unref(parse->errors);
    g_free(parse);
}
