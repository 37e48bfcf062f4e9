// A greedy search. Each trial walks the outlines as the preprocessor would, with a few more macros defined.
#include "analyzer/frontend/parse/guards.h"

#include "analyzer/frontend/parse/condition.h"

enum {
    MAX_NESTED_GUARDS = 3,   // `#if A && B` inside an `#ifdef C`.
    MAX_ITEMS = 1 << 19,     // That all the trials walk: about a tenth of a second.
    MAX_INCLUDE_DEPTH = 200, // Clang's.
};

// The whole name says "with OpenCL": `HAVE_OPENCL`, `USE_OPENCL_BACKEND`, `__OCL__`.
static const char opencl_switch[] = "(?i)(^|_)(OPEN_?CL|OCL|CL)(_(BACKEND|SUPPORT|ENABLED?|FOUND))?_*$";

typedef struct {
    const char *name;
    int64_t value;
} GuardMacro;

// What the preprocessor lets through.
typedef struct {
    unsigned own_tokens, own_calls; // In the host's own file.
    unsigned api_names, errors;
    bool includes_api;
    GHashTable *calls;   // The set of the OutlineItems that hold some.
    GArray *suggestions; // Of GuardMacro.
} GuardTrial;

typedef struct {
    Arena *arena;
    const Outline *host;
    GHashTable *given; // From the name of a macro that is not ours to choose to its value, or NULL for none.
    GArray *chosen;    // Of GuardMacro.
    unsigned items_walked;

    // Of the trial in hand.
    GuardTrial *trial;
    GHashTable *macros; // From a name to its value, or to NULL after an `#undef`.
    GHashTable *entered;
} GuardSearch;

static bool names_opencl(const char *name) {
    return g_regex_match_simple(opencl_switch, name, G_REGEX_RAW, 0);
}

static bool look_up_macro(const char *name, int64_t *value, void *data) {
    const GuardSearch *search = data;
    void *found = NULL;
    if (!g_hash_table_lookup_extended(search->macros, name, NULL, &found))
        found = g_hash_table_lookup(search->given, name);
    *value = found ? *(const int64_t *)found : 1;
    return found || g_str_has_prefix(name, "CL_VERSION_") || g_str_has_prefix(name, "cl_khr_");
}

static bool is_suggested(const GuardTrial *trial, GuardMacro macro) {
    for (unsigned i = 0; i < trial->suggestions->len; i++) {
        const GuardMacro known = g_array_index(trial->suggestions, GuardMacro, i);
        if (known.value == macro.value && g_str_equal(known.name, macro.name))
            return true;
    }
    return false;
}

static void suggest_macro(const char *name, int64_t value, void *data) {
    GuardSearch *search = data;
    // These belong to the compiler, to the platform or to OpenCL's headers.
    const bool is_reserved = name[0] == '_' || g_str_has_prefix(name, "CL_");
    search->items_walked += search->trial->suggestions->len / 16;
    if (!g_hash_table_contains(search->given, name) &&
        !(is_reserved && !(strstr(name, "CL") && names_opencl(name))) &&
        !is_suggested(search->trial, (GuardMacro){name, value}))
        g_array_append_val(search->trial->suggestions,
                           ((GuardMacro){arena_strdup(search->arena, name), value}));
}

static void set_macro(const GuardSearch *search, GHashTable *macros, const char *name, int64_t value) {
    g_hash_table_insert(macros, (char *)name, arena_copy(search->arena, &value, 1, sizeof value));
}

static bool is_api_header(const char *name) {
    const char *slash = strrchr(name, '/'), *file = slash ? slash + 1 : name;
    return g_ascii_strncasecmp(name, "CL/", strlen("CL/")) == 0 || g_str_has_prefix(name, "OpenCL/") ||
           g_str_equal(file, "cl.h") || g_str_equal(file, "cl.hpp");
}

// `#ifndef NAME`, then a `#define NAME` with no value.
static bool is_include_guard(const Outline *outline, unsigned index) {
    const OutlineItem *item = &g_array_index(outline->items, OutlineItem, index);
    return index + 1 < outline->items->len && token_is(item->directive, "ifndef") &&
           item[1].kind == OUTLINE_DEFINE && token_is(lex_next(item->directive), item[1].name) &&
           !token_continues_line(lex_next(lex_next(item[1].directive)));
}

static void walk_outline(GuardSearch *search, const Outline *outline, unsigned depth) {
    const ConditionMacros macros = {look_up_macro, suggest_macro, search};
    GuardTrial *trial = search->trial;
    unsigned skipped_depth = 0; // How many `#if`s are open, from the one whose arm is being skipped.
    bool seeks_arm = false;     // That one has taken none yet.
    for (unsigned i = 0; i < outline->items->len && search->items_walked++ < MAX_ITEMS; i++) {
        const OutlineItem *item = &g_array_index(outline->items, OutlineItem, i);
        if (skipped_depth > 0) {
            if (item->kind == OUTLINE_ELSE && skipped_depth == 1 && seeks_arm)
                skipped_depth = !condition_holds(item->directive, &macros);
            skipped_depth += item->kind == OUTLINE_IF;
            skipped_depth -= item->kind == OUTLINE_ENDIF;
            continue;
        }
        switch (item->kind) {
        case OUTLINE_CODE:
            trial->api_names += item->api_names;
            trial->own_tokens += depth == 0 ? item->tokens : 0;
            trial->own_calls += depth == 0 ? item->api_calls : 0;
            if (item->api_calls > 0)
                g_hash_table_add(trial->calls, (void *)item);
            break;
        case OUTLINE_IF:
            if (is_include_guard(outline, i) && !g_hash_table_contains(search->macros, item[1].name))
                break;
            skipped_depth = seeks_arm = !condition_holds(item->directive, &macros);
            break;
        case OUTLINE_ELSE:
            skipped_depth = 1;
            seeks_arm = false;
            break;
        case OUTLINE_ENDIF:
            break;
        case OUTLINE_DEFINE:
            set_macro(search, search->macros, item->name,
                      condition_value_after(lex_next(item->directive), &macros));
            break;
        case OUTLINE_UNDEF:
            g_hash_table_insert(search->macros, (char *)item->name, NULL);
            break;
        case OUTLINE_INCLUDE:
            trial->includes_api |= is_api_header(item->name);
            if (item->header && depth < MAX_INCLUDE_DEPTH &&
                g_hash_table_add(search->entered, (void *)item->header))
                walk_outline(search, item->header, depth + 1);
            break;
        case OUTLINE_ERROR:
            trial->errors++;
            break;
        }
    }
}

static GuardTrial try_chosen(GuardSearch *search) {
    GuardTrial trial = {.calls = arena_hash_table(search->arena, NULL, NULL),
                        .suggestions = arena_array(search->arena, sizeof(GuardMacro))};
    g_autoptr(GHashTable) macros = search->macros = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) entered = search->entered = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < search->chosen->len; i++) {
        const GuardMacro macro = g_array_index(search->chosen, GuardMacro, i);
        set_macro(search, macros, macro.name, macro.value);
    }
    g_hash_table_add(entered, (void *)search->host);
    search->trial = &trial;
    walk_outline(search, search->host, 0);
    search->trial = NULL;
    return trial;
}

static bool keeps_calls(const GuardTrial *before, const GuardTrial *after) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, before->calls);
    for (void *item = NULL; g_hash_table_iter_next(&iterator, &item, NULL);)
        if (!g_hash_table_contains(after->calls, item))
            return false;
    return true;
}

static bool turns_opencl_on(const GuardTrial *before, const GuardTrial *after, const char *macro) {
    if (after->errors > before->errors || after->api_names < before->api_names || !keeps_calls(before, after))
        return false;
    // Most of the OpenCL lies behind it, be that in the file or in its headers.
    if (after->own_calls > 2 * before->own_calls || after->api_names > 2 * before->api_names ||
        after->includes_api > before->includes_api)
        return true;
    // A file of kernels in strings, or of helpers, is empty without it.
    if (before->own_tokens == 0 && after->own_tokens > 0)
        return true;
    return (after->api_names > before->api_names || after->own_tokens > before->own_tokens) &&
           names_opencl(macro);
}

typedef struct {
    GuardTrial trial;
    GArray *chosen; // NULL while there is none.
} GuardChoice;

// Tries each macro that `last` brought to light, and behind one that is not enough, those that it leads to.
static void search_from(GuardSearch *search, const GuardTrial *start, const GuardTrial *previous,
                        const GuardTrial *last, unsigned depth, GuardChoice *best) {
    for (unsigned i = 0; i < last->suggestions->len && search->items_walked < MAX_ITEMS; i++) {
        const GuardMacro macro = g_array_index(last->suggestions, GuardMacro, i);
        if (previous && is_suggested(previous, macro))
            continue;
        g_array_append_val(search->chosen, macro);
        const GuardTrial trial = try_chosen(search);
        if (search->items_walked >= MAX_ITEMS || !turns_opencl_on(start, &trial, macro.name)) {
            if (depth + 1 < MAX_NESTED_GUARDS)
                search_from(search, start, last, &trial, depth + 1, best);
        } else if (!best->chosen || trial.api_names > best->trial.api_names ||
                   (trial.api_names == best->trial.api_names && search->chosen->len < best->chosen->len)) {
            *best = (GuardChoice){trial, arena_array(search->arena, sizeof(GuardMacro))};
            g_array_append_vals(best->chosen, search->chosen->data, search->chosen->len);
        }
        g_array_set_size(search->chosen, search->chosen->len - 1);
    }
}

static void read_given(GuardSearch *search, Language language, const char *const *flags) {
    static const GuardMacro predefined[] = {
        {"__GNUC__", 4}, {"__clang__", 1}, {"__linux__", 1},     {"__unix__", 1},
        {"linux", 1},    {"__STDC__", 1},  {"true", 1},          {"unix", 1},
        {"__unix", 1},   {"__linux", 1},   {"__gnu_linux__", 1}, {"__clang_major__", 14},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(predefined); i++)
        set_macro(search, search->given, predefined[i].name, predefined[i].value);
    const GuardMacro standard = language == LANGUAGE_CXX ? (GuardMacro){"__cplusplus", 201703}
                                                         : (GuardMacro){"__STDC_VERSION__", 201710};
    set_macro(search, search->given, standard.name, standard.value);
    for (; flags && *flags; flags++) {
        if (!g_str_has_prefix(*flags, "-D") && !g_str_has_prefix(*flags, "-U"))
            continue;
        const char *begin = lex_skip_spaces(*flags + 2), *end = lex_skip_word(begin);
        char *name = arena_strndup(search->arena, begin, end - begin);
        if ((*flags)[1] == 'U')
            g_hash_table_insert(search->given, name, NULL);
        else
            set_macro(search, search->given, name,
                      *end == '=' && g_ascii_isdigit(end[1]) ? g_ascii_strtoll(end + 1, NULL, 0) : 1);
    }
}

const GPtrArray *guards_choose(Arena *arena, const Outline *host, Language language,
                               const char *const *flags) {
    g_autoptr(Arena) scratch = arena_new();
    GuardSearch search = {.arena = scratch,
                          .host = host,
                          .given = arena_hash_table(scratch, g_str_hash, g_str_equal),
                          .chosen = arena_array(scratch, sizeof(GuardMacro))};
    read_given(&search, language, flags);
    for (GuardTrial start = try_chosen(&search);;) {
        GuardChoice best = {0};
        search_from(&search, &start, NULL, &start, 0, &best);
        if (!best.chosen)
            break;
        search.chosen = best.chosen;
        start = best.trial;
    }
    GPtrArray *defines = arena_ptr_array(arena);
    for (unsigned i = 0; i < search.chosen->len; i++) {
        const GuardMacro macro = g_array_index(search.chosen, GuardMacro, i);
        g_ptr_array_add(defines, arena_printf(arena, "-D%s=%" G_GINT64_FORMAT, macro.name, macro.value));
    }
    return defines;
}
