// Finds the includes and declarations that OpenCL C forbids and clang lets pass.
#include "analyzer/frontend/diagnostics/pending.h"

#include "analyzer/frontend/compile.h"
#include <string.h>

static const struct {
    const char *headers, *help;
} host_headers[] = {
    {"stdint.h inttypes.h cstdint cinttypes sys/types.h",
     "remove it; char, short, int and long have fixed widths, so `typedef uint uint32_t;` is all that is needed"},
    {"math.h tgmath.h cmath", "remove it; the math functions are built in, and have no `f` suffix"},
    {"stdio.h cstdio iostream", "remove it; printf is built in"},
    {"stddef.h stdbool.h float.h limits.h stdatomic.h cstddef cfloat climits",
     "remove it; OpenCL C has these names built in"},
    {"assert.h complex.h ctype.h errno.h fenv.h iso646.h locale.h setjmp.h signal.h stdalign.h stdarg.h stdlib.h "
     "stdnoreturn.h string.h threads.h time.h uchar.h wchar.h wctype.h cassert cstdlib cstring algorithm vector "
     "malloc.h memory.h strings.h unistd.h sys/* CL/* OpenCL/*",
     "remove it; in a header that the host shares, put it under `#ifndef __OPENCL_VERSION__`"},
};

static const char *help_for_header(const char *header) {
    for (size_t i = 0; i < G_N_ELEMENTS(host_headers); i++)
        if (word_is_one_of(header, host_headers[i].headers))
            return host_headers[i].help;
    return NULL;
}

bool header_is_hosts(const char *header) {
    return help_for_header(header);
}

bool explain_standard_include(DiagnosticCollector *collector, PendingDiagnostic *pending,
                              const char *header) {
    const char *help = help_for_header(header);
    if (!help)
        return false;
    pending->flags |= PENDING_IS_CERTAIN;
    pending->diagnostic.kind = DIAGNOSTIC_STANDARD_INCLUDE;
    pending->diagnostic.help = help;
    pending->diagnostic.message = arena_printf(
        collector->arena, "<%s> is a header of the host's, which a device's compiler does not have", header);

    Loc *loc = &pending->diagnostic.loc;
    const char *name = loc->source ? loc->source->text + loc->begin : "";
    if (*name == '<' && g_str_has_prefix(name + 1, header))
        loc->end = loc->begin + (uint32_t)(strlen(header) + strlen("<>"));
    return true;
}

// Clang brings its own <stdint.h> and a few more, so including them is no error.
static void check_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    DiagnosticCollector *collector = data;
    if (depth == 0 || clang_Location_isInSystemHeader(stack[0]))
        return;
    g_autofree char *header = g_path_get_basename(parse_string(collector->parse, clang_getFileName(file)));
    CXTranslationUnit translation_unit = parse_translation_unit(collector->parse);
    if (help_for_header(header) && parse_token(collector->parse, stack[0]).source &&
        clang_Location_isInSystemHeader(clang_getLocationForOffset(translation_unit, file, 0)))
        explain_standard_include(
            collector, pending_add_at(collector, DIAGNOSTIC_STANDARD_INCLUDE, stack[0], ""), header);
}

// Reports a declaration by its name, which `fault` follows in the message.
static PendingDiagnostic *reject(DiagnosticCollector *collector, CXCursor cursor, DiagnosticKind kind,
                                 const char *fault) {
    const char *name = parse_string(collector->parse, clang_getCursorSpelling(cursor));
    PendingDiagnostic *pending = pending_add_at(collector, kind, clang_getCursorLocation(cursor),
                                                arena_printf(collector->arena, "'%s' %s", name, fault));
    pending->flags = PENDING_IS_CERTAIN | PENDING_STARTS_CAUSE;
    return pending;
}

static void check_field(DiagnosticCollector *collector, CXCursor field, CXType type) {
    if (type.kind != CXType_IncompleteArray &&
        (type.kind != CXType_ConstantArray || clang_getArraySize(type) != 0))
        return;
    PendingDiagnostic *pending = reject(collector, field, DIAGNOSTIC_FLEXIBLE_ARRAY_MEMBER,
                                        "is an array member with no length, which OpenCL C does not support");
    pending->cause = CAUSE_FLEXIBLE_ARRAY;
    pending->diagnostic.help =
        "give the array its largest length, or pass its elements in a buffer of their own";
}

static void check_parameter(DiagnosticCollector *collector, CXCursor parameter, CXType type) {
    if (type.kind != CXType_FunctionProto && type.kind != CXType_FunctionNoProto)
        return;
    PendingDiagnostic *pending = reject(collector, parameter, DIAGNOSTIC_FUNCTION_POINTER,
                                        "is a pointer to a function, which OpenCL C does not have");
    pending->cause = CAUSE_FUNCTION_POINTER;
    pending->diagnostic.help =
        "pass an integer or an enum, and choose the function with an `if` or a `switch`";
}

static bool is_in_main_file(DiagnosticCollector *collector, CXSourceLocation location) {
    return parse_token(collector->parse, location).source == collector->unit->source;
}

static enum CXChildVisitResult check_declaration(CXCursor cursor, CXCursor parent, CXClientData data) {
    DiagnosticCollector *collector = data;
    const enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (clang_isStatement(kind))
        return CXChildVisit_Recurse;
    if (!clang_isDeclaration(kind))
        return CXChildVisit_Continue;
    const CXSourceLocation location = clang_getCursorLocation(cursor);
    if (clang_getCursorKind(parent) == CXCursor_TranslationUnit && clang_Location_isInSystemHeader(location))
        return CXChildVisit_Continue;
    // Headers can hold thousands of functions that the file never calls.
    if (kind == CXCursor_FunctionDecl)
        return collector->unit->has_errors || is_in_main_file(collector, location) ? CXChildVisit_Recurse
                                                                                   : CXChildVisit_Continue;

    const CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    if (kind == CXCursor_FieldDecl)
        check_field(collector, cursor, type);
    if (kind == CXCursor_ParmDecl)
        check_parameter(collector, cursor, type);
    if (type.kind == CXType_Double)
        require_double(collector, parse_token(collector->parse, location));
    return kind == CXCursor_StructDecl || kind == CXCursor_UnionDecl ? CXChildVisit_Recurse
                                                                     : CXChildVisit_Continue;
}

void check_declarations(DiagnosticCollector *collector) {
    CXTranslationUnit translation_unit = parse_translation_unit(collector->parse);
    clang_getInclusions(translation_unit, check_inclusion, collector);
    clang_visitChildren(clang_getTranslationUnitCursor(translation_unit), check_declaration, collector);
}
