// Finds uses of extensions that no pragma enables. Clang asks for the pragma only for scalar `half`, but the
// specification asks for it always, and so do some drivers.
#include "analyzer/frontend/diagnostics/pending.h"
#include "analyzer/ir/builtins.h"
#include "analyzer/ir/version.h"
#include "analyzer/ir/walk.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *alternatives; // Other extensions that give the same, as word_is_one_of reads them.
    const char *use;          // Completes "... needs the extension".
    unsigned core_since;      // The version that needs no pragma, or 0.
} Extension;

static const Extension fp16 = {"cl_khr_fp16", "", "a vector of half", 0};
static const Extension fp64 = {"cl_khr_fp64", "cl_amd_fp64 cl_APPLE_fp64_basic_ops", "double", OPENCL_1_2};
static const Extension image_writes = {"cl_khr_3d_image_writes", "", "writing to a 3D image", OPENCL_2_0};
static const Extension byte_stores = {"cl_khr_byte_addressable_store", "", "a store of less than 32 bits",
                                      OPENCL_1_1};
static const Extension sub_groups = {"cl_khr_subgroups", "cl_intel_subgroups* cl_khr_subgroup_*",
                                     "a sub-group function", OPENCL_3_0};

// By whether the operation is an extended one.
static const Extension long_atomics[] = {
    {"cl_khr_int64_base_atomics", "", "an atomic operation on 64 bits", 0},
    {"cl_khr_int64_extended_atomics", "", "an atomic min, max, and, or or xor on 64 bits", 0},
};
static const Extension global_atomics[] = {
    {"cl_khr_global_int32_base_atomics", "", "an atomic operation on global memory", OPENCL_1_1},
    {"cl_khr_global_int32_extended_atomics", "", "an atomic min, max, and, or or xor on global memory",
     OPENCL_1_1},
};
static const Extension local_atomics[] = {
    {"cl_khr_local_int32_base_atomics", "", "an atomic operation on local memory", OPENCL_1_1},
    {"cl_khr_local_int32_extended_atomics", "", "an atomic min, max, and, or or xor on local memory",
     OPENCL_1_1},
};

typedef struct {
    Loc loc;
    bool enables;
} Pragma;

typedef struct {
    DiagnosticCollector *collector;
    const Extension *extension;
    GArray *pragmas; // Of Pragma.
} PragmaSearch;

static bool gives_extension(const Extension *extension, const char *name) {
    return g_str_equal(name, extension->name) || g_str_equal(name, "all") ||
           word_is_one_of(name, extension->alternatives);
}

// Pragmas under an #if count whether or not it held here, as it usually asks what the device has.
static void find_pragmas(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED, unsigned depth G_GNUC_UNUSED,
                         CXClientData data) {
    PragmaSearch *search = data;
    Parse *parse = search->collector->parse;
    size_t size = 0;
    const char *text = clang_getFileContents(parse_translation_unit(parse), file, &size);
    if (!text || !g_strstr_len(text, (gssize)size, "EXTENSION") ||
        clang_Location_isInSystemHeader(clang_getLocationForOffset(parse_translation_unit(parse), file, 0)))
        return;

    const TokenRange tokens = token_cache_file(search->collector->token_cache, file);
    for (const ClangToken *token = tokens.begin; tokens.end - token > 3; token++) {
        const bool is_directive = is_spelled(token, "EXTENSION") &&
                                  gives_extension(search->extension, token[1].text) &&
                                  is_spelled(token + 2, ":");
        const bool is_operator =
            is_spelled(token, "_Pragma") && strstr(token[2].text, search->extension->name);
        if (!is_directive && !is_operator)
            continue;
        const Pragma pragma = {
            .loc = parse_token(parse, token->location),
            .enables = !strstr(token[is_directive ? 3 : 2].text, "disable"),
        };
        g_array_append_val(search->pragmas, pragma);
    }
}

static const GArray *pragmas_of(DiagnosticCollector *collector, const Extension *extension) {
    PragmaSearch search = {collector, extension,
                           g_hash_table_lookup(collector->extension_pragmas, extension->name)};
    if (!search.pragmas) {
        search.pragmas = arena_array(collector->arena, sizeof(Pragma));
        clang_getInclusions(parse_translation_unit(collector->parse), find_pragmas, &search);
        g_hash_table_insert(collector->extension_pragmas, (void *)extension->name, search.pragmas);
    }
    return search.pragmas;
}

// The last pragma above `use` in its own file decides. With none, one in any other file will do.
static bool is_enabled(DiagnosticCollector *collector, const Extension *extension, Loc use) {
    const GArray *pragmas = pragmas_of(collector, extension);
    const Pragma *last = NULL;
    bool is_enabled_elsewhere = false;
    for (unsigned i = 0; i < pragmas->len; i++) {
        const Pragma *pragma = &g_array_index(pragmas, Pragma, i);
        if (pragma->loc.source != use.source)
            is_enabled_elsewhere |= pragma->enables;
        else if (pragma->loc.begin < use.begin)
            last = pragma;
    }
    return last ? last->enables : is_enabled_elsewhere;
}

static void require(DiagnosticCollector *collector, const Extension *extension, Loc loc, const Loc *macro) {
    if (!extension || !loc.source)
        return;
    const bool is_core = extension->core_since && collector->unit->opencl_version >= extension->core_since;
    if (is_core || (extension == &sub_groups && collector->unit->target->has_sub_groups_without_pragma) ||
        is_enabled(collector, extension, loc))
        return;
    PendingDiagnostic *pending = pending_add(
        collector, DIAGNOSTIC_MISSING_EXTENSION, loc,
        arena_printf(collector->arena, "%s needs the extension %s", extension->use, extension->name));
    pending->macro = macro;
    pending->cause = extension->name;
    pending->diagnostic.help = arena_printf(
        collector->arena, "add `#pragma OPENCL EXTENSION %s : enable` at the top", extension->name);
}

void require_double(DiagnosticCollector *collector, Loc loc) {
    require(collector, &fp64, loc, NULL);
}

static const Extension *extension_of_type(const Type *type) {
    if (type->kind == TYPE_VECTOR && type_equal(type->element, type_float(2)))
        return &fp16;
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR)
        type = type->element;
    return type->kind == TYPE_FLOAT && type->size == sizeof(double) ? &fp64 : NULL;
}

static const Extension *extension_of_atomic(BuiltinOp op, const Type *pointer) {
    if (pointer->kind != TYPE_POINTER)
        return NULL;
    const bool is_extended = op == OP_MIN || op == OP_MAX || op == OP_AND || op == OP_OR || op == OP_XOR;
    if (pointer->element->size == sizeof(int64_t))
        return &long_atomics[is_extended];
    return pointer->space == SPACE_LOCAL ? &local_atomics[is_extended] : &global_atomics[is_extended];
}

static const Extension *extension_of_builtin(const Expr *call) {
    const Builtin *builtin = call->builtin.builtin;
    if (builtin->flags & BUILTIN_EXTENDED)
        return NULL;
    if (builtin->kind == BUILTIN_SUB_GROUP || builtin->kind == BUILTIN_SUB_GROUP_BARRIER)
        return &sub_groups;
    const Type *first = call->builtin.count ? call->builtin.args[0]->type : type_void();
    if (builtin->kind == BUILTIN_ATOMIC)
        return extension_of_atomic(builtin->op, first);
    const bool is_3d = first->kind == TYPE_IMAGE && g_str_equal(first->image_name, "image3d_t");
    return builtin->kind == BUILTIN_IMAGE_WRITE && is_3d ? &image_writes : NULL;
}

static bool is_narrow_store(const Expr *target) {
    return target->type->size < sizeof(int32_t) && !place_root(target);
}

static bool check_expr(const Expr *expr, void *data) {
    if (expr->kind == EXPR_BUILTIN)
        require(data, extension_of_builtin(expr), expr->loc, expr->macro);
    if (expr->kind == EXPR_ASSIGN && is_narrow_store(expr->assign.target))
        require(data, &byte_stores, expr->loc, expr->macro);
    // Without the extension, a floating constant is simply a float.
    if (expr->kind == EXPR_BUILTIN || expr->kind == EXPR_LOAD || expr->kind == EXPR_ASSIGN ||
        expr->kind == EXPR_CAST || expr->kind == EXPR_VECTOR)
        require(data, extension_of_type(expr->type), expr->loc, expr->macro);
    return true;
}

static void check_variable(DiagnosticCollector *collector, const Variable *variable) {
    require(collector, extension_of_type(variable->type), variable->loc, NULL);
}

void check_extensions(DiagnosticCollector *collector) {
    const Unit *unit = collector->unit;
    for (unsigned i = 0; i < unit->globals->len; i++)
        check_variable(collector, unit->globals->pdata[i]);
    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        for (unsigned j = 0; j < function->variable_count; j++)
            check_variable(collector, function->variables[j]);
        walk_stmt(function->body, &(Visitor){.expr = check_expr, .data = collector});
    }
}
