// Why a kernel is not checked, and the kernels that are written but never reach the IR.
#include "analyzer/host/macro_dependence.h"
#include "analyzer/ir/diagnostic.h"
#include "rules/coverage/coverage.h"
#include "rules/coverage/written.h"

#define HELP_WITH_ERRORS "mend the error, or give the file's build options with -D and -I or in .clcheck.yaml"

Gap *gap_of_errors(Report *report, const Unit *unit) {
    Gap *gap = report_gap(report, "the code does not compile", HELP_WITH_ERRORS);
    for (unsigned i = 0; i < unit->diagnostics->len && !gap->evidence.message; i++) {
        const Diagnostic *first = unit->diagnostics->pdata[i];
        if (first->kind != DIAGNOSTIC_WARNING && first->kind != DIAGNOSTIC_VERSION_FALLBACK)
            gap->evidence = (Related){report_position(report, first->loc),
                                      arena_strdup(report->arena, first->message), false};
    }
    return gap;
}

Gap *gap_of_unknowns(Report *report, const char *const *unknowns) {
    if (!unknowns_are_macros(unknowns))
        return report_gap(report, "the code depends on text or options of the host's that are not known",
                          "give the build options under `variants` in .clcheck.yaml, or check the running "
                          "program with `clcheck exec`");
    g_autofree char *names = g_strjoinv(" or ", (char **)unknowns);
    g_autofree char *flags = g_strjoinv("=... -D", (char **)unknowns);
    Arena *arena = report->arena;
    return report_gap(report, arena_printf(arena, "the host's value of %s is not known", names),
                      arena_printf(arena, "give -D%s=..., on the command line or in .clcheck.yaml", flags));
}

static void add_absent(Report *report, const char *name, Loc loc, const Gap *gap) {
    KernelResult *kernel = report_kernel(report, name, loc);
    if (kernel->is_checked || kernel->gap)
        return;
    kernel->is_absent = true;
    kernel->gap = gap;
    kernel->reason = gap->cause;
}

// ---- Kernels in strings

static void add_kernels_in_strings(Report *report, const GArray *tokens, const Gap *gap) {
    static GRegex *declaration;
    if (!declaration)
        declaration =
            g_regex_new("(?:\\b|\\\\[nt])(?:__)?kernel\\s+void\\s+(\\w+)\\s*\\(", G_REGEX_RAW, 0, NULL);
    for (unsigned i = 0; i < tokens->len; i++) {
        const WrittenToken *string = &g_array_index(tokens, WrittenToken, i);
        if (string->token.kind != TOKEN_STRING && string->token.kind != TOKEN_RAW_STRING)
            continue;
        const Loc loc = string->loc;
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match_full(declaration, string->token.begin, loc.end - loc.begin, 0, 0, &match, NULL);
             g_match_info_matches(match); g_match_info_next(match, NULL)) {
            int begin = 0, end = 0;
            g_match_info_fetch_pos(match, 1, &begin, &end);
            g_autofree char *name = g_match_info_fetch(match, 1);
            add_absent(report, name, (Loc){loc.source, loc.begin + begin, loc.begin + end}, gap);
        }
    }
}

void coverage_add_quoted_kernels(Report *report, const Unit *host) {
    if (!strstr(host->source->text, "kernel"))
        return;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) tokens = written_tokens(arena, host, host->language);
    add_kernels_in_strings(report, tokens,
                           report_gap(report, "no build of this string is in sight",
                                      "check it together with the code that builds it, or check the running "
                                      "program with `clcheck exec`"));
}

// ---- Kernels in code

static const WrittenToken *token_at(const GArray *tokens, unsigned index) {
    return &g_array_index(tokens, WrittenToken, MIN(index, tokens->len - 1));
}

// Past the token at `index`, or from an opening bracket to just past the one that closes it.
static unsigned skip_group(const GArray *tokens, unsigned index) {
    int depth = 0;
    do
        depth += token_nesting(token_at(tokens, index++)->token);
    while (depth > 0 && index < tokens->len);
    return index;
}

static unsigned skip_attributes(const GArray *tokens, unsigned index) {
    while (index < tokens->len && token_is(token_at(tokens, index)->token, "__attribute__"))
        index = skip_group(tokens, index + 1);
    return index;
}

// The name of the kernel whose definition starts at `*index`, which moves past what was read; or no place.
// A macro may make the name, as in `kernel void NAME(sum)(...)`.
static Loc read_kernel(const GArray *tokens, unsigned *index) {
    const Token first = token_at(tokens, (*index)++)->token;
    if (first.kind != TOKEN_IDENTIFIER || !(token_is(first, "kernel") || token_is(first, "__kernel")))
        return (Loc){0};
    unsigned at = skip_attributes(tokens, *index);
    // A macro before `void` stands for attributes.
    if (token_at(tokens, at)->token.kind == TOKEN_IDENTIFIER &&
        !token_is(token_at(tokens, at)->token, "void"))
        at = token_is(token_at(tokens, at + 1)->token, "(") ? skip_group(tokens, at + 1) : at + 1;
    if (!token_is(token_at(tokens, at)->token, "void"))
        return (Loc){0};
    at = skip_attributes(tokens, at + 1);
    Loc name = token_at(tokens, at)->loc;
    if (!token_is(token_at(tokens, at + 1)->token, "("))
        return (Loc){0};
    at = skip_group(tokens, at + 1);
    if (token_is(token_at(tokens, at)->token, "(")) {
        name.end = token_at(tokens, at - 1)->loc.end;
        at = skip_group(tokens, at);
    }
    *index = at;
    return token_is(token_at(tokens, skip_attributes(tokens, at))->token, ";") ? (Loc){0} : name;
}

typedef struct {
    const char *name;
    Loc loc;
    const WrittenToken *start;
} WrittenKernel;

static GArray *written_kernels(Arena *arena, const GArray *tokens) {
    GArray *kernels = arena_array(arena, sizeof(WrittenKernel));
    for (unsigned i = 0; i < tokens->len;) {
        const unsigned start = i;
        const Loc loc = read_kernel(tokens, &i);
        if (!loc.source)
            continue;
        const WrittenKernel kernel = {arena_strndup(arena, loc.source->text + loc.begin, loc.end - loc.begin),
                                      loc, token_at(tokens, start)};
        g_array_append_val(kernels, kernel);
    }
    return kernels;
}

// The names of the kernels that were compiled, both as they are written and as macros made them. A kernel
// of the same name in another arm is the same kernel.
static GHashTable *compiled_names(Arena *arena, const Unit *unit, const GArray *written) {
    GHashTable *names = arena_hash_table(arena, g_str_hash, g_str_equal);
    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        if (function->is_kernel && function->body)
            g_hash_table_add(names, (char *)function->name);
    }
    for (unsigned i = 0; i < written->len; i++) {
        const WrittenKernel *kernel = &g_array_index(written, WrittenKernel, i);
        const Function *function =
            g_hash_table_contains(names, kernel->name) ? NULL : unit_function_at(unit, kernel->loc);
        if (function && function->is_kernel &&
            (loc_contains(kernel->loc, function->loc) || loc_contains(function->loc, kernel->loc)))
            g_hash_table_add(names, (char *)kernel->name);
    }
    return names;
}

void coverage_add_absent_kernels(Report *report, const Unit *unit, const char *const *unknowns) {
    const Source *source = unit->source;
    if (!unit->has_errors && !(strstr(source->text, "endif") && strstr(source->text, "kernel")))
        return;
    g_autoptr(Arena) arena = arena_new();
    const unsigned known = report->kernels->len;
    g_autoptr(GArray) tokens = written_tokens(arena, unit, LANGUAGE_OPENCL);
    const Gap *broken =
        unknowns && *unknowns ? gap_of_unknowns(report, unknowns) : gap_of_errors(report, unit);
    const GArray *written = written_kernels(arena, tokens);
    GHashTable *compiled = compiled_names(arena, unit, written);
    for (unsigned i = 0; i < written->len; i++) {
        const WrittenKernel *kernel = &g_array_index(written, WrittenKernel, i);
        const ConditionalArm *arm = written_left_out(kernel->start);
        if (g_hash_table_contains(compiled, kernel->name))
            continue;
        if (arm)
            add_absent(report, kernel->name, kernel->loc, gap_of_arm(report, arm));
        else if (unit->has_errors)
            add_absent(report, kernel->name, kernel->loc, broken);
    }

    // A macro that is missing may be what spells `kernel`.
    if (unit->has_errors && g_hash_table_size(compiled) == 0 && report->kernels->len == known)
        not_checked_report(report, (Loc){.source = source}, broken->help,
                           "any kernels in this file are not checked: %s", broken->cause);
}
