// Reads clang's errors and warnings. libclang gives errors no ids, so one table sorts them by their words.
#include "analyzer/frontend/diagnostics.h"
#include "analyzer/frontend/diagnostics_complaint.h"

#include <string.h>

const char *const *diagnostics_clang_flags(void) {
    static const char *const flags[] = {
        // A device's compiler has no C library, whatever this machine has installed.
        "-nostdlibinc",
        "-ferror-limit=0",
        "-Wno-everything",

        // Errors that clang lets a flag turn off, as the one above just did.
        "-Werror=implicit-int",
        "-Werror=implicit-function-declaration",
        "-Werror=int-conversion",
        "-Werror=return-mismatch",

        // The warnings that point at bugs. Unset variables and array bounds have rules of their own.
        "-Wparentheses",
        "-Wno-logical-op-parentheses",
        "-Wno-bitwise-op-parentheses",
        "-Wno-dangling-else",
        "-Wno-parentheses-equality",
        "-Wno-shift-op-parentheses",
        "-Wno-bitwise-conditional-parentheses",
        "-Wbool-operation",
        "-Wno-bitwise-instead-of-logical",
        "-Wdivision-by-zero",
        "-Wempty-body",
        "-Wexcess-initializers",
        "-Wfor-loop-analysis",
        "-Wformat-insufficient-args",
        "-Wformat-extra-args",
        "-Wformat-invalid-specifier",
        "-Wincompatible-pointer-types",
        "-Wno-incompatible-pointer-types-discards-qualifiers",
        "-Winteger-overflow",
        "-Wliteral-conversion",
        "-Wmisleading-indentation",
        "-Wnull-dereference",
        "-Wpointer-bool-conversion",
        "-Wpointer-integer-compare",
        "-Wreturn-stack-address",
        "-Wreturn-type",
        "-Wsizeof-array-argument",
        "-Wsizeof-array-div",
        "-Wsizeof-pointer-div",
        "-Wtautological-bitwise-compare",
        "-Wtautological-overlap-compare",
        "-Wunsequenced",
        "-Wunused-value",
        "-Wxor-used-as-pow",
        NULL,
    };
    return flags;
}

typedef struct {
    const char *pattern; // A glob over clang's message. The first row that matches is used.
    DiagnosticKind kind;
    const char *help;
    const char *message; // NULL where clang's own is clear.
    const char *cause;
    unsigned flags;
} Reading;

static const char use_branches[] =
    "pass an integer or an enum, and call the functions directly from an `if` or a `switch`";
static const char use_fp16[] =
    "add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable` above it, or compute in float "
    "and reach memory with vload_half and vstore_half";
static const char match_spaces[] =
    "declare both pointers with the same qualifier (global, local, constant or private), or copy the data";
static const char count_lanes[] = "give one value for each lane, or a single scalar for all of them";
static const char use_convert[] =
    "convert vectors with convert_TYPE(), or reinterpret their bits with as_TYPE()";
static const char use_fixed_length[] =
    "give the array a constant length: an upper bound, or a macro that the host "
    "sets with -D; a local array can also be a `local` pointer argument";

// clang-format off
static const Reading readings[] = {
    {"pointers to functions are not allowed", DIAGNOSTIC_FUNCTION_POINTER, use_branches,
     "OpenCL C has no pointers to functions", "function pointer", COMPLAINT_STARTS_CAUSE | COMPLAINT_SPOILS_NAME},
    {"taking address of function is not allowed", DIAGNOSTIC_FUNCTION_POINTER, use_branches,
     "a function is used as a value, but OpenCL C can only call it", "function pointer", 0},
    {"bit-fields are not supported*", DIAGNOSTIC_BIT_FIELD,
     "use a whole integer, and reach its bits with shifts and masks", "OpenCL C has no bit-fields", NULL,
     COMPLAINT_IS_CERTAIN},
    {"variable length array*", DIAGNOSTIC_VARIABLE_LENGTH_ARRAY, use_fixed_length,
     "the length of this array is not a compile-time constant", NULL, 0},
    {"*flexible array member*", DIAGNOSTIC_FLEXIBLE_ARRAY_MEMBER, "give the array its largest length", NULL,
     "flexible array", 0},
    {"invalid prototype, variadic arguments*", DIAGNOSTIC_VARIADIC_FUNCTION,
     "give it a fixed list of parameters, or pass an array and its length",
     "only printf may take a variable number of arguments", "variadic",
     COMPLAINT_IS_CERTAIN | COMPLAINT_STARTS_CAUSE},

    {"kernel must have void return type", DIAGNOSTIC_KERNEL_SIGNATURE,
     "make it `void`, and store the result through a `global` pointer", "a kernel cannot return a value", NULL, 0},
    {"*cannot be used as the type of a kernel parameter", DIAGNOSTIC_KERNEL_SIGNATURE,
     "use types whose size the host knows: uint or ulong for size_t, int or long for ptrdiff_t, int for bool, "
     "float for half", NULL, NULL, 0},
    {"pointer arguments to kernel functions must reside*", DIAGNOSTIC_KERNEL_SIGNATURE,
     "qualify it, as in `global float *data`; a host cannot pass private memory",
     "a kernel's pointer parameter must point to global, constant or local memory", NULL, COMPLAINT_SPOILS_NAME},
    {"kernel parameter cannot be declared as a pointer to a pointer", DIAGNOSTIC_KERNEL_SIGNATURE,
     "pass one flat buffer, and index it as `data[row * width + column]`", NULL, NULL, COMPLAINT_SPOILS_NAME},
    {"*kernel parameters may not contain pointers", DIAGNOSTIC_KERNEL_SIGNATURE,
     "pass each buffer as a parameter of its own", NULL, NULL, 0},
    {"kernel cannot be called 'main'", DIAGNOSTIC_KERNEL_SIGNATURE, "rename the kernel", NULL, NULL, 0},
    {"kernel functions cannot be declared static", DIAGNOSTIC_KERNEL_SIGNATURE, "remove `static`", NULL, NULL, 0},

    {"*'*half*' is not allowed*", DIAGNOSTIC_MISSING_EXTENSION, use_fp16,
     "a value of type half needs the extension cl_khr_fp16", "cl_khr_fp16", COMPLAINT_SPOILS_NAME},
    {"loading directly from pointer*cl_khr_fp16*", DIAGNOSTIC_MISSING_EXTENSION, use_fp16,
     "loading a half through a pointer needs the extension cl_khr_fp16", "cl_khr_fp16", 0},
    {"assigning directly to pointer*cl_khr_fp16*", DIAGNOSTIC_MISSING_EXTENSION, use_fp16,
     "storing a half through a pointer needs the extension cl_khr_fp16", "cl_khr_fp16", 0},
    {"*requires cl_khr_fp16*", DIAGNOSTIC_MISSING_EXTENSION, use_fp16, NULL, "cl_khr_fp16", 0},
    {"use of * requires * support", DIAGNOSTIC_MISSING_EXTENSION,
     "choose a version that has it with -cl-std, or do without it", NULL, NULL, 0},

    {"program scope variable must reside*", DIAGNOSTIC_ADDRESS_SPACE,
     "declare it `constant` and give it a value; data that changes belongs in a buffer or inside the kernel", NULL,
     NULL, COMPLAINT_SPOILS_NAME},
    {"non-kernel function variable cannot be declared in local*", DIAGNOSTIC_ADDRESS_SPACE,
     "declare it at the top level of the kernel, and pass this function a `local` pointer",
     "only a kernel can declare a local variable", NULL, 0},
    {"non-kernel function variable cannot be declared in constant*", DIAGNOSTIC_ADDRESS_SPACE,
     "move it to file scope, or declare it `const`", "a helper function cannot declare a constant variable", NULL, 0},
    {"variables in the * address space can only be declared in the outermost*", DIAGNOSTIC_ADDRESS_SPACE,
     "move the declaration to the top level of the kernel", NULL, NULL, 0},
    {"function scope variable cannot be declared in*", DIAGNOSTIC_ADDRESS_SPACE,
     "remove the qualifier; to point into global memory, write it before the type, as in `global float *p`", NULL,
     NULL, COMPLAINT_SPOILS_NAME},
    {"'__local' variable cannot have an initializer", DIAGNOSTIC_ADDRESS_SPACE,
     "assign to it in a statement, from one work-item, and follow that with a barrier", NULL, NULL, 0},
    {"variable in constant address space must be initialized", DIAGNOSTIC_ADDRESS_SPACE,
     "give it a value here, or pass it to the kernel as a `constant` pointer", NULL, NULL, 0},
    {"*may not be qualified with an address space", DIAGNOSTIC_ADDRESS_SPACE,
     "remove the qualifier, or make this a pointer into that memory", NULL, NULL, COMPLAINT_SPOILS_NAME},
    {"*cannot be qualified with*address space", DIAGNOSTIC_ADDRESS_SPACE, "remove the qualifier", NULL, NULL, 0},
    {"multiple address spaces specified*", DIAGNOSTIC_ADDRESS_SPACE, "keep one of the qualifiers", NULL, NULL, 0},
    {"*does not support the 'generic' type qualifier", DIAGNOSTIC_ADDRESS_SPACE,
     "name the memory (global, local, constant or private), or build with -cl-std=CL2.0", NULL, NULL, 0},
    {"sampler type cannot be used with*", DIAGNOSTIC_ADDRESS_SPACE, "declare it `const sampler_t`", NULL, NULL, 0},
    {"*address space*", DIAGNOSTIC_ADDRESS_SPACE, match_spaces, NULL, NULL, 0},

    {"too few elements in vector initialization*", DIAGNOSTIC_VECTOR_LITERAL, count_lanes, NULL, NULL, 0},
    {"excess elements in vector initializer", DIAGNOSTIC_VECTOR_LITERAL, count_lanes,
     "this vector is given more values than it has lanes", NULL, 0},

    {"'*' file not found*", DIAGNOSTIC_ERROR,
     "name its folder with -I, on the command line or as `flags` in .clcheck.yaml", NULL, NULL,
     COMPLAINT_IS_CERTAIN | COMPLAINT_IS_MISSING_HEADER},
    {"used type '*' where floating point type is not allowed", DIAGNOSTIC_ERROR,
     "compare it with zero, as in `x != 0.0f ? a : b`", NULL, NULL, 0},
    {"invalid conversion between *vector type*", DIAGNOSTIC_ERROR, use_convert, NULL, NULL, 0},
    {"*convert between vector*", DIAGNOSTIC_ERROR, use_convert, NULL, NULL, 0},
    {"*(vector of*incompatible type*(vector of*", DIAGNOSTIC_ERROR, use_convert, NULL, NULL, 0},
    {"scalar operand type has greater rank*", DIAGNOSTIC_ERROR,
     "give the scalar the type of the vector's lanes, as in `2.0f` for `2.0`", NULL, NULL, 0},
    {"*vector component*", DIAGNOSTIC_ERROR,
     "name lanes that the vector has, with either x, y, z and w or s0 to sF", NULL, NULL, 0},
    {"call to 'atom*' is ambiguous", DIAGNOSTIC_ERROR,
     "atomic_ functions work on int and uint; long needs atom_ ones, and float a loop around atomic_cmpxchg", NULL,
     NULL, 0},
    {"call to '*' is ambiguous", DIAGNOSTIC_ERROR,
     "cast the arguments to the one type that is meant, as in `max(n, 1u)` or `sqrt((float)n)`", NULL, NULL, 0},
    {"no matching function for call to '*_image*'", DIAGNOSTIC_ERROR,
     "check the image's read_only or write_only, and the types of the coordinate and the colour", NULL, NULL, 0},
    {"no matching function for call*", DIAGNOSTIC_ERROR, "check the number and the types of the arguments", NULL,
     NULL, 0},
    {"variables in function scope cannot be declared static", DIAGNOSTIC_ERROR,
     "remove `static`, or move it to file scope as a `constant`", NULL, NULL, 0},
    {"*does not support the '*' storage class specifier", DIAGNOSTIC_ERROR, "remove the specifier", NULL, NULL, 0},
    {"initializer element is not a compile-time constant", DIAGNOSTIC_ERROR,
     "write the value out, or compute it into a `const` variable inside the kernel", NULL, NULL, 0},
    {"called object type*", DIAGNOSTIC_ERROR, "check for a missing operator, or a variable that hides a function",
     NULL, NULL, COMPLAINT_MAY_FOLLOW},
    {"subscripted value is not*", DIAGNOSTIC_ERROR, "index only arrays and pointers, once for each dimension", NULL,
     NULL, COMPLAINT_MAY_FOLLOW},
    {"expected ';'*", DIAGNOSTIC_ERROR, "add the semicolon", NULL, NULL, 0},

    {"comparisons like 'X<=Y<=Z'*", DIAGNOSTIC_WARNING, "write `a < b && b < c`",
     "a chained comparison compares the 0 or 1 of its first half with its last operand", NULL, 0},
    {"using the result of an assignment as a condition*", DIAGNOSTIC_WARNING,
     "write `==` to compare, or put the assignment in parentheses of its own", NULL, NULL, 0},
    {"*has lower precedence than*", DIAGNOSTIC_WARNING, "add parentheses to say which is meant", NULL, NULL, 0},
    {"logical not is only applied*", DIAGNOSTIC_WARNING, "add parentheses to say which is meant", NULL, NULL, 0},
    {"misleading indentation*", DIAGNOSTIC_WARNING, "add braces, or mend the indentation", NULL, NULL, 0},
    {"*has empty body", DIAGNOSTIC_WARNING, "remove the semicolon, or write `{}` if it is meant", NULL, NULL, 0},
    {"*unsequenced modification*", DIAGNOSTIC_WARNING, "change the variable in a statement of its own", NULL, NULL, 0},
    {"non-void function does not return*", DIAGNOSTIC_WARNING, "return a value on every path", NULL, NULL, 0},
    {"incompatible pointer types*", DIAGNOSTIC_WARNING,
     "give both the same type, or cast the pointer if the bytes are to be reinterpreted", NULL, NULL, 0},
    {"ignoring return value*", DIAGNOSTIC_WARNING, "assign the result; the function changes none of its arguments",
     NULL, NULL, 0},
    {"*result unused", DIAGNOSTIC_WARNING, "assign the result, or remove the expression", NULL, NULL, 0},
    {"left operand of comma*", DIAGNOSTIC_WARNING, "a comma discards its left side; remove one or the other", NULL,
     NULL, 0},
};
// clang-format on

static const Reading *find_reading(const char *words) {
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++)
        if (g_pattern_match_simple(readings[i].pattern, words))
            return &readings[i];
    return NULL;
}

// Clang spells out what is private by default, and what each vector type is made of.
static const char *tidy(Arena *arena, const char *words) {
    g_autoptr(GRegex) noise = g_regex_new("(?<=\\*)__private|(?<=[a-z]) __private(?=')|__private (?=[^'*]*')|"
                                          " \\(vector of \\d+ '[^']*' values\\)|(?<= ) +",
                                          G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
    g_autofree char *valid = g_utf8_make_valid(words, -1);
    return arena_own(arena, g_regex_replace_literal(noise, valid, -1, 0, "", G_REGEX_MATCH_DEFAULT, NULL),
                     g_free);
}

// The text in the `index`th pair of quotes, or NULL.
static const char *quoted(Arena *arena, const char *words, unsigned index) {
    g_auto(GStrv) parts = g_strsplit(words, "'", 0);
    return g_strv_length(parts) > 2 * index + 2 ? arena_strdup(arena, parts[2 * index + 1]) : NULL;
}

// One of clang's diagnostics, on its way to becoming `complaint`.
typedef struct {
    Collector *collector;
    CXDiagnostic raw;
    const char *words;
    Complaint *complaint;
} Message;

static bool says(const Message *message, const char *pattern) {
    return g_pattern_match_simple(pattern, message->words);
}

// The first of its notes that matches, or NULL.
static const char *find_note(const Message *message, const char *pattern) {
    CXDiagnosticSet notes = clang_getChildDiagnostics(message->raw);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        const char *note = parse_string(message->collector->parse,
                                        clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, i)));
        if (g_pattern_match_simple(pattern, note))
            return note;
    }
    return NULL;
}

static bool reword(const Message *message, DiagnosticKind kind, const char *text, const char *help) {
    Complaint *complaint = message->complaint;
    complaint->diagnostic.kind = kind;
    complaint->diagnostic.message = text;
    complaint->diagnostic.help = help;
    complaint->cause = NULL;
    complaint->flags &= ~(unsigned)COMPLAINT_DERAILS;
    return true;
}

// The functions below settle what the words alone leave open. Each says whether it recognised the message.

static bool read_undeclared_name(const Message *message) {
    const bool is_type = says(message, "unknown type name '*");
    if (!is_type && !says(message, "use of undeclared identifier '*"))
        return false;
    Arena *arena = message->collector->arena;
    message->complaint->name = quoted(arena, message->words, 0);
    explain_undeclared_name(message->collector, message->complaint, is_type,
                            quoted(arena, message->words, 1));
    return true;
}

// In `float *RESTRICT p`, clang takes the macro for the parameter's name.
static bool read_undeclared_qualifier(const Message *message) {
    const Token *culprit = message->complaint->culprit;
    if (!says(message, "expected ')'") || !culprit || !culprit->is_identifier || !culprit[-1].is_identifier ||
        !token_is(culprit - 2, "*"))
        return false;
    message->complaint->name = culprit[-1].text;
    message->complaint->diagnostic.loc = parse_token(message->collector->parse, culprit[-1].location);
    explain_undeclared_name(message->collector, message->complaint, true, NULL);
    return true;
}

static bool read_missing_header(const Message *message) {
    if (!says(message, "'*' file not found*"))
        return false;
    // One of clang's own headers wants it, and the user's #include of that is what to report.
    if (!message->complaint->diagnostic.loc.source) {
        message->complaint->flags = COMPLAINT_IS_MISSING_HEADER;
        return true;
    }
    return explain_standard_include(message->collector, message->complaint,
                                    quoted(message->collector->arena, message->words, 0));
}

static bool read_half_parameter(const Message *message) {
    if (find_note(message, "field of illegal type*half*"))
        message->complaint->flags |= COMPLAINT_SPOILS_NAME;
    if (!says(message, "declaring function parameter of type '*half*"))
        return false;
    const Complaint *complaint = message->complaint;
    const Function *function = unit_function_at(message->collector->unit, complaint->diagnostic.loc);
    return function && function->is_kernel &&
           reword(message, DIAGNOSTIC_KERNEL_SIGNATURE,
                  "'half' cannot be used as the type of a kernel parameter", "pass a float");
}

static bool is_in_constant_memory(const Message *message, CXSourceLocation location) {
    Parse *parse = message->collector->parse;
    const CXType type = clang_getCursorType(clang_getCursor(parse_translation_unit(parse), location));
    return strstr(parse_string(parse, clang_getTypeSpelling(clang_getCanonicalType(type))), "__constant");
}

static bool read_store_to_constant(const Message *message) {
    if (!says(message, "read-only variable is not assignable") && !says(message, "cannot assign to *"))
        return false;
    const CXSourceRange target = clang_getDiagnosticRange(message->raw, 0);
    const Token *last = lexicon_token(message->collector->lexicon, clang_getRangeEnd(target));
    if (!says(message, "*__constant*") && !is_in_constant_memory(message, clang_getRangeStart(target)) &&
        !(last && is_in_constant_memory(message, last->location)))
        return false;
    return reword(message, DIAGNOSTIC_ADDRESS_SPACE, "this stores to constant memory, which is read-only",
                  "make the data a `global` buffer, or change a private copy");
}

// Some overload of the built-in would have fitted, had the pointer been to other memory.
static bool read_pointer_to_built_in(const Message *message) {
    const char *note =
        find_note(message, "*cannot pass pointer to address space '*' as a pointer to*'*' in *");
    if (!note || !says(message, "no matching function for call*"))
        return false;
    Arena *arena = message->collector->arena;
    const char *argument = g_strrstr(note, " in ") + strlen(" in ");
    return reword(
        message, DIAGNOSTIC_ADDRESS_SPACE,
        arena_printf(arena, "'%s' cannot take a pointer to %s memory as its %s",
                     quoted(arena, message->words, 0), quoted(arena, note, 0), argument),
        arena_printf(arena, "pass a pointer to memory that it accepts, such as %s", quoted(arena, note, 1)));
}

static bool read_bare_list(const Message *message) {
    if (!says(message, "*(vector of*") && !says(message, "call to '*' is ambiguous") &&
        !says(message, "no matching function for call*") && !says(message, "too few elements in vector*"))
        return false;
    const TokenRange list = tokens_find_bare_list(message->complaint->statement);
    if (!list.begin)
        return false;
    Loc *loc = &message->complaint->diagnostic.loc;
    *loc = parse_token(message->collector->parse, list.begin->location);
    loc->end = parse_token(message->collector->parse, list.end[-1].location).end;
    return reword(
        message, DIAGNOSTIC_VECTOR_LITERAL,
        "with no vector type before it, this list is a comma expression that gives only its last value",
        "write the type before it, as in `(float4)(a, b, c, d)`");
}

static bool read_constructor_call(const Message *message) {
    const Token *type = message->complaint->culprit;
    if (!says(message, "unexpected type name*") || !type || !token_is(type + 1, "(") ||
        !word_is_one_of(type->text, "*2 *3 *4 *8 *16"))
        return false;
    Arena *arena = message->collector->arena;
    return reword(message, DIAGNOSTIC_VECTOR_LITERAL,
                  arena_printf(arena, "'%s' is a type, and cannot be called to make a vector", type->text),
                  arena_printf(arena, "put the type in parentheses: `(%s)(...)`", type->text));
}

static bool (*const readers[])(const Message *message) = {
    read_undeclared_name,   read_undeclared_qualifier, read_missing_header, read_half_parameter,
    read_store_to_constant, read_pointer_to_built_in,  read_bare_list,      read_constructor_call,
};

static bool is_syntax_error(const Message *message) {
    return g_str_equal(parse_string(message->collector->parse, clang_getDiagnosticCategoryText(message->raw)),
                       "Parse Issue");
}

static void read_by_table(const Message *message, bool is_error) {
    Complaint *complaint = message->complaint;
    const Reading *reading = find_reading(message->words);
    if (!reading || is_error == (reading->kind == DIAGNOSTIC_WARNING)) {
        complaint->flags = is_error && is_syntax_error(message) ? COMPLAINT_DERAILS : 0;
        return;
    }
    complaint->diagnostic.kind = reading->kind;
    complaint->diagnostic.help = reading->help;
    complaint->cause = reading->cause;
    complaint->flags = reading->flags;
    if (reading->message)
        complaint->diagnostic.message = reading->message;
}

// Notes that point elsewhere in the user's files. The others list overloads, or ways to silence clang.
static void read_notes(const Message *message) {
    Parse *parse = message->collector->parse;
    Diagnostic *diagnostic = &message->complaint->diagnostic;
    CXDiagnosticSet notes = clang_getChildDiagnostics(message->raw);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        const Loc loc = parse_token(parse, clang_getDiagnosticLocation(note));
        if (!loc.source || loc_line(loc) == loc_line(diagnostic->loc))
            continue;
        const char *words = parse_string(parse, clang_getDiagnosticSpelling(note));
        if (!diagnostic->loc.source)
            diagnostic->loc = loc;
        else if (!g_str_has_prefix(words, "within field") && !g_str_has_prefix(words, "in file included"))
            diagnostic_add_note(diagnostic, loc, tidy(message->collector->arena, words));
    }
}

static void read_message(Collector *collector, CXDiagnostic raw, bool is_error) {
    const CXSourceLocation location = clang_getDiagnosticLocation(raw);
    const char *words = parse_string(collector->parse, clang_getDiagnosticSpelling(raw));
    Complaint *complaint = complain_at(collector, is_error ? DIAGNOSTIC_ERROR : DIAGNOSTIC_WARNING, location,
                                       tidy(collector->arena, words));
    const Message message = {.collector = collector, .raw = raw, .words = words, .complaint = complaint};
    if (is_error && complaint->diagnostic.loc.source) {
        complaint->culprit = lexicon_token(collector->lexicon, location);
        complaint->statement = lexicon_statement(collector->lexicon, location);
    }
    read_by_table(&message, is_error);
    for (size_t i = 0; is_error && i < G_N_ELEMENTS(readers) && !readers[i](&message); i++)
        continue;
    if (!complaint->name)
        read_notes(&message);
    if (!complaint->diagnostic.loc.source)
        complaint->diagnostic.loc = (Loc){.source = collector->unit->source};
}

void complain_as_clang_does(Collector *collector) {
    // Warnings about code that did not compile are mostly about the holes that recovery left in it.
    const enum CXDiagnosticSeverity least =
        collector->unit->has_errors ? CXDiagnostic_Error : CXDiagnostic_Warning;
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(parse_translation_unit(collector->parse));
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic raw = clang_getDiagnosticInSet(all, i);
        const enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(raw);
        if (severity >= least)
            read_message(collector, raw, severity >= CXDiagnostic_Error);
    }
    clang_disposeDiagnosticSet(all);
}
