// Which of a host's calls of OpenCL went through the rules, and why the others did not.
// A call is a place in the text, however often it is made. The events show those that were reached, the IR
// those that were compiled, and only the tokens show the rest.
#include "analyzer/host/model.h"
#include "analyzer/host/source_holes.h"
#include "analyzer/ir/walk.h"
#include "rules/coverage/coverage.h"
#include "rules/coverage/written.h"

#define HELP_WITH_EXEC "check the running program with `clcheck exec`"

typedef enum {
    CALL_CHECKED,
    CALL_MINOR, // It was not reached, and that is not worth a finding.
    CALL_UNREACHED,
    CALL_NOT_COMPILED,
    CALL_IN_TEMPLATE,
    CALL_LEFT_OUT,
    CALL_INDIRECT,
    CALL_UNKNOWN_SOURCE,
    CALL_UNKNOWN_KERNEL,
    CALL_UNBOUND_KERNEL,
} CallStanding;

static const struct {
    const char *cause, *help;
} explanations[] = {
    [CALL_UNREACHED] = {"no path that the analysis follows leads there",
                        "if a macro turns this code off, give it with -D; otherwise " HELP_WITH_EXEC},
    [CALL_NOT_COMPILED] = {"the code does not compile",
                           "give the host's headers and macros with -I and -D, or its compile_commands.json "
                           "with -p"},
    [CALL_IN_TEMPLATE] = {"the code is in a template that this file does not use",
                          "check it together with a file that does, or " HELP_WITH_EXEC},
    [CALL_INDIRECT] = {"OpenCL is called through a pointer or a helper that is not followed",
                       "describe a helper under `wrappers` in .clcheck.yaml, or " HELP_WITH_EXEC},
    [CALL_UNKNOWN_SOURCE] = {"the program's source is not known",
                             "check it together with the code that gives the source, or " HELP_WITH_EXEC},
    [CALL_UNKNOWN_KERNEL] = {"it is not known which kernel is meant",
                             "check it together with the code that makes the kernel, describe that helper "
                             "under `wrappers` in .clcheck.yaml, or " HELP_WITH_EXEC},
    [CALL_UNBOUND_KERNEL] = {"the kernel is not among those that were compiled",
                             "check it together with the kernel's file and give that its build options, "
                             "or " HELP_WITH_EXEC},
};

typedef struct {
    Loc loc;
    const ApiCall *row; // NULL in a binding, where one call stands for several of the API's.
    CallStanding standing;
    bool has_known_kernel;     // In some event, which is enough for a helper that serves many.
    const ConditionalArm *arm; // CALL_LEFT_OUT
} WrittenCall;

struct HostCoverage {
    Arena *arena;
    GPtrArray *calls;             // Of WrittenCall.
    GHashTable *by_place;         // The same.
    GHashTable *helpers;          // The names of the functions that have been followed to a call.
    GHashTable *unknown_programs; // The handles of the kernels whose programs have no known source.
    GHashTable *cut_short;        // The names of the functions in which the budget ended a path.
    bool is_cut_short;
    bool has_kernel_by_name; // One of those was found in the project's files all the same.
};

static unsigned hash_call(const void *call) {
    return ((const WrittenCall *)call)->loc.begin;
}

static gboolean are_same_call(const void *left, const void *right) {
    const WrittenCall *a = left, *b = right;
    return loc_equal(a->loc, b->loc) && a->row == b->row;
}

// The call at `call.loc`, which is `call` if it is new.
static WrittenCall *intern(HostCoverage *coverage, WrittenCall call) {
    WrittenCall *known = g_hash_table_lookup(coverage->by_place, &call);
    if (!known) {
        known = arena_copy(coverage->arena, &call, 1, sizeof call);
        g_hash_table_add(coverage->by_place, known);
        g_ptr_array_add(coverage->calls, known);
    }
    return known;
}

// ---- The calls that are reached

static bool has_unknown_source(const HostObject *program) {
    const Text source = program ? text_view(&program->program.source) : (Text){0};
    return program && program->program.builds->len == 0 && !source_is_buildable(&source);
}

static void see_kernel_use(HostCoverage *coverage, WrittenCall *call, const HostObject *kernel) {
    const bool lacks_source =
        kernel && g_hash_table_contains(coverage->unknown_programs, GSIZE_TO_POINTER(kernel->handle));
    if (kernel && kernel->kernel.signatures->len > 0) {
        call->has_known_kernel = true;
        coverage->has_kernel_by_name |= lacks_source;
    } else if (!kernel || !kernel->kernel.name) {
        call->standing = CALL_UNKNOWN_KERNEL;
    } else {
        call->standing = lacks_source ? CALL_UNKNOWN_SOURCE : CALL_UNBOUND_KERNEL;
    }
}

// NULL if the event stands for nothing that is written.
static WrittenCall *call_of(HostCoverage *coverage, const ApiEvent *event) {
    const ApiAction action = event->call->action;
    coverage->is_cut_short |= action == API_OUT_OF_BUDGET;
    if (action == API_OUT_OF_BUDGET) {
        for (const CallSite *site = event->site; site && site->function; site = site->caller)
            g_hash_table_add(coverage->cut_short, (char *)site->function);
        return NULL;
    }
    const bool is_direct = !event->is_managed && g_str_equal(event->site->callee, event->call->name);
    // A binding retains and releases where nothing is written.
    if (action > API_OTHER || !event->site->loc.source ||
        (!is_direct && (action == API_RETAIN || action == API_RELEASE)))
        return NULL;
    // Its own event counts for it, and not those of the kernels that it lists.
    if (!is_direct && g_str_equal(event->site->callee, "clCreateKernelsInProgram"))
        return NULL;
    if (event->site->function)
        g_hash_table_add(coverage->helpers, (char *)event->site->function);
    return intern(coverage,
                  (WrittenCall){event->site->loc, is_direct ? event->call : NULL, .standing = CALL_CHECKED});
}

static void see_event(const HostModel *model, const ApiEvent *event, void *data) {
    HostCoverage *coverage = data;
    const ApiAction action = event->call->action;
    WrittenCall *call = call_of(coverage, event);
    if (!call)
        return;
    if (action == API_SET_ARG || action == API_SET_SVM_ARG || action == API_LAUNCH) {
        see_kernel_use(coverage, call, host_model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL));
    } else if (action == API_BUILD || action == API_COMPILE) {
        const HostObject *program = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_PROGRAM);
        if (has_unknown_source(program))
            call->standing = CALL_UNKNOWN_SOURCE;
        else
            call->has_known_kernel |= program != NULL;
    } else if (event->call->makes == OBJECT_KERNEL &&
               has_unknown_source(host_model_operand(model, event, ROLE_PARENT, OBJECT_PROGRAM))) {
        g_hash_table_add(coverage->unknown_programs, GSIZE_TO_POINTER(event->result));
    }
}

static HostCoverage *coverage_new(Arena *arena) {
    HostCoverage *coverage = ARENA_NEW(arena, HostCoverage);
    *coverage = (HostCoverage){
        .arena = arena,
        .calls = arena_ptr_array(arena),
        .by_place = arena_hash_table(arena, hash_call, are_same_call),
        .helpers = arena_hash_table(arena, g_str_hash, g_str_equal),
        .cut_short = arena_hash_table(arena, g_str_hash, g_str_equal),
        .unknown_programs = arena_hash_table(arena, NULL, NULL),
    };
    return coverage;
}

HostCoverage *host_coverage_watch(Arena *arena, HostModel *model) {
    HostCoverage *coverage = coverage_new(arena);
    host_model_watch(model, see_event, coverage);
    return coverage;
}

// ---- The calls that are not

// The analysis takes each call to succeed, so it never enters the code that reads a log and cleans up.
static bool is_minor(const ApiCall *row) {
    return row && row->action != API_SET_ARG && row->action != API_SET_SVM_ARG &&
           (!api_status_matters(row) || row->makes == OBJECT_CONTEXT || row->makes == OBJECT_QUEUE);
}

static bool add_compiled_call(const Expr *expr, void *coverage) {
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    const ApiCall *row = callee && g_str_has_prefix(callee->name, "cl") ? api_find(callee->name) : NULL;
    if (row && expr->loc.source)
        intern(coverage, (WrittenCall){expr->loc, row, .standing = CALL_UNREACHED});
    return true;
}

// The API's function that `name` is, or that it mirrors under a prefix, as `app_clFinish` does; or NULL.
static const ApiCall *api_named_by(const HostCoverage *coverage, const Unit *host, const char *name) {
    const char *mirrored = g_strrstr(name, "_cl");
    const ApiCall *row = mirrored                       ? api_find(mirrored + 1)
                         : g_str_has_prefix(name, "cl") ? api_find(name)
                                                        : NULL;
    if (!row || !mirrored)
        return row;
    // The call in its body is the one that counts.
    const Function *helper = functions_find(host->functions, name);
    return (helper && helper->body) || g_hash_table_contains(coverage->helpers, name) ? NULL : row;
}

// Whether the token at `index` names what is called, in a call of the API or of a binding's command.
static bool is_callee(const HostCoverage *coverage, const Unit *host, const GArray *tokens, unsigned index,
                      const ApiCall **row) {
    const Token token = g_array_index(tokens, WrittenToken, index).token;
    if (token.kind != TOKEN_IDENTIFIER || index == 0 || index + 1 == tokens->len ||
        !token_is(g_array_index(tokens, WrittenToken, index + 1).token, "("))
        return false;
    const Token before = g_array_index(tokens, WrittenToken, index - 1).token;
    const bool is_member = token_is(before, ".") || token_is(before, "->");
    g_autofree char *name = g_strndup(token.begin, token.end - token.begin);
    *row = NULL;
    if (host->language == LANGUAGE_PYTHON)
        return is_member && g_str_has_prefix(name, "enqueue_");
    if (is_member && (g_str_equal(name, "setArg") ||
                      (g_str_has_prefix(name, "enqueue") && g_ascii_isupper(name[strlen("enqueue")]))))
        return true;
    if (is_member && ((g_str_equal(name, "args") && strstr(host->source->text, "ocl::Kernel")) ||
                      (g_str_has_prefix(name, "set_arg") && strstr(host->source->text, "boost::compute"))))
        return true;
    const bool is_declared = before.kind == TOKEN_IDENTIFIER && !token_is(before, "return") &&
                             !token_is(before, "else") && !token_is(before, "do");
    return !is_declared && (*row = api_named_by(coverage, host, name)) != NULL;
}

static int compare_calls(const void *left, const void *right) {
    const Loc a = (*(const WrittenCall *const *)left)->loc, b = (*(const WrittenCall *const *)right)->loc;
    const int order = strcmp(a.source->path, b.source->path);
    return order ? order : (a.begin > b.begin) - (a.begin < b.begin);
}

static CallStanding standing_of_uncompiled(const Unit *host, const WrittenToken *token, const ApiCall *row) {
    const Function *function = unit_function_at(host, token->loc);
    if (written_left_out(token) && !(function && function->has_errors))
        return CALL_LEFT_OUT;
    if (function ? function->has_errors : host->has_errors)
        return CALL_NOT_COMPILED;
    return !function ? CALL_IN_TEMPLATE : row ? CALL_INDIRECT : CALL_UNREACHED;
}

// Whether a known call lies in another arm of the same `#if`, as the one for another version of OpenCL does.
static bool has_alternative(const GPtrArray *known, const ConditionalArm *arm) {
    for (unsigned i = 0; i < known->len; i++)
        if (loc_contains(*arm->whole, ((const WrittenCall *)known->pdata[i])->loc))
            return true;
    return false;
}

// Adds the calls that only the text shows. Both the tokens and the known calls are taken in their order.
static void add_written_calls(HostCoverage *coverage, const Unit *host) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (unsigned i = 0; i < coverage->calls->len; i++)
        if (((const WrittenCall *)coverage->calls->pdata[i])->loc.source == host->source)
            g_ptr_array_add(known, coverage->calls->pdata[i]);
    g_ptr_array_sort(known, compare_calls);

    const bool uses_binding =
        strstr(host->source->text, host->language == LANGUAGE_PYTHON ? "pyopencl" : "cl::") ||
        strstr(host->source->text, "boost::compute");
    g_autoptr(GArray) tokens = written_tokens(coverage->arena, host, host->language);
    for (unsigned i = 0, first = 0; i < tokens->len; i++) {
        const WrittenToken *token = &g_array_index(tokens, WrittenToken, i);
        const ApiCall *row = NULL;
        if (!is_callee(coverage, host, tokens, i, &row) || (!row && !uses_binding))
            continue;
        while (first < known->len && ((const WrittenCall *)known->pdata[first])->loc.end <= token->loc.begin)
            first++;
        bool is_known = false;
        for (unsigned j = first; j < known->len && !is_known; j++) {
            const WrittenCall *call = known->pdata[j];
            if (call->loc.begin > token->loc.begin)
                break;
            is_known = loc_contains(call->loc, token->loc) && (call->row == row || !call->row);
        }
        const ConditionalArm *arm = written_left_out(token);
        if (!is_known && !(arm && has_alternative(known, arm)))
            intern(coverage,
                   (WrittenCall){token->loc, row, standing_of_uncompiled(host, token, row), .arm = arm});
    }
}

// ---- The report

// Python's functions share one budget, so any of them may have been left out.
static bool is_past_budget(const HostCoverage *coverage, const Unit *host, const WrittenCall *call) {
    if (!coverage->is_cut_short || !host || host->language == LANGUAGE_PYTHON)
        return coverage->is_cut_short;
    const Function *function = unit_function_at(host, call->loc);
    return function && g_hash_table_contains(coverage->cut_short, function->name);
}

static CallStanding final_standing(const HostCoverage *coverage, const Unit *host, const WrittenCall *call) {
    const bool is_build = call->row && (call->row->action == API_BUILD || call->row->action == API_COMPILE);
    if (call->has_known_kernel ||
        (call->standing == CALL_UNKNOWN_SOURCE && coverage->has_kernel_by_name && (is_build || !call->row)))
        return CALL_CHECKED;
    // Where the budget ran out, that has a finding of its own.
    if (call->standing == CALL_UNREACHED && is_past_budget(coverage, host, call))
        return CALL_MINOR;
    const bool is_off_path = call->standing == CALL_UNREACHED || call->standing == CALL_LEFT_OUT ||
                             call->standing == CALL_IN_TEMPLATE;
    return is_off_path && is_minor(call->row) ? CALL_MINOR : call->standing;
}

static const Gap *gap_of_call(Report *report, const Unit *host, const WrittenCall *call,
                              CallStanding standing) {
    if (standing == CALL_LEFT_OUT)
        return gap_of_arm(report, call->arm);
    const char *cause = explanations[standing].cause;
    if (standing == CALL_NOT_COMPILED && host && host->first_error)
        cause = arena_printf(report->arena, "%s (%s)", cause, host->first_error);
    return report_gap(report, cause, explanations[standing].help);
}

// Gives each of the calls from `first` on a line of its own. Only those that are not reached need `host`.
static void list_calls(const HostCoverage *coverage, unsigned first, const Unit *host, Report *report) {
    for (unsigned i = first; i < coverage->calls->len; i++) {
        const WrittenCall *call = coverage->calls->pdata[i];
        const CallStanding standing = final_standing(coverage, host, call);
        HostLine *line = report_add_host_line(report, call->loc);
        line->calls = 1;
        line->checked = standing == CALL_CHECKED;
        line->gap = standing > CALL_MINOR ? gap_of_call(report, host, call, standing) : NULL;
    }
}

static void note_reached(const ApiEvent *event, void *coverage) {
    call_of(coverage, event);
}

void host_coverage_survey(const EventLog *events, const Unit *host, Report *unreached) {
    g_autoptr(Arena) arena = arena_new();
    HostCoverage *coverage = coverage_new(arena);
    event_log_replay(events, arena, (ApiSink){note_reached, coverage});
    const unsigned reached = coverage->calls->len;
    for (unsigned i = 0; i < host->functions->len; i++)
        walk_stmt(((const Function *)host->functions->pdata[i])->body,
                  &(Visitor){.expr = add_compiled_call, .data = coverage});
    add_written_calls(coverage, host);
    list_calls(coverage, reached, host, unreached);
}

static int compare_lines(const void *left, const void *right) {
    const Position *a = &(*(const HostLine *const *)left)->position,
                   *b = &(*(const HostLine *const *)right)->position;
    const int order = strcmp(a->file, b->file);
    if (order)
        return order;
    return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
                              : (a->column > b->column) - (a->column < b->column);
}

void host_coverage_report(HostCoverage *coverage, Report *unreached, Report *report) {
    arena_own(report->arena, unreached, (GDestroyNotify)report_free);
    list_calls(coverage, 0, NULL, unreached);
    GPtrArray *calls = unreached->host_lines;
    g_ptr_array_sort(calls, compare_lines);

    HostLine *line = NULL;
    for (unsigned i = 0; i < calls->len; i++) {
        HostLine *call = calls->pdata[i];
        if (!line || line->position.line != call->position.line ||
            !g_str_equal(line->position.file, call->position.file)) {
            line = call;
            g_ptr_array_add(report->host_lines, line);
        } else {
            line->calls++;
            line->checked += call->checked;
            line->gap = line->gap ? line->gap : call->gap;
        }
    }
}
