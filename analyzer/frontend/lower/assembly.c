// Inline assembly in kernels: NVIDIA's PTX and AMD's GCN. A statement that can only compute in registers sets
// its outputs to any values. Any other is opaque, since authors often leave out the `memory` clobber of a
// store or a barrier.
#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/lower/internal.h"
#include "analyzer/ir/builtins.h"
#include "analyzer/ir/walk.h"

#include <string.h>

// clang-format off
static const char *const register_instructions[] = {
    // PTX, up to the first dot.
    "abs", "activemask", "add", "addc", "and", "bfe", "bfi", "bfind", "bmsk", "brev", "clz", "cnot", "copysign",
    "cos", "cvt", "div", "dp2a", "dp4a", "ex2", "fma", "fns", "lg2", "lop3", "mad", "mad24", "madc", "match",
    "max", "min", "mma", "mov", "mul", "mul24", "nanosleep", "neg", "not", "or", "popc", "prmt", "rcp", "redux",
    "reg", "rem", "rsqrt", "sad", "selp", "set", "setp", "shf", "shfl", "shl", "shr", "sin", "slct", "sqrt",
    "sub", "subc", "szext", "tanh", "testp", "vabsdiff", "vabsdiff2", "vabsdiff4", "vadd", "vadd2", "vadd4",
    "vmad", "vmax", "vmin", "vote", "vshl", "vshr", "vsub", "vsub2", "vsub4", "xor",
    // GCN, beside its vector instructions.
    "ds_bpermute_b32", "ds_permute_b32", "ds_swizzle_b32", "s_memrealtime", "s_memtime", "s_nop", "s_setprio",
    "s_sleep", "s_waitcnt", NULL};

// Through these a kernel learns its place in the launch unseen, or turns lanes off.
static const char *const special_registers[] = {"tid", "ntid", "ctaid", "nctaid", "exec", "exec_lo", "exec_hi"};
// clang-format on

static bool computes_in_registers(const char *name) {
    return g_strv_contains(register_instructions, name) ||
           (g_str_has_prefix(name, "v_") && !g_str_has_prefix(name, "v_cmpx"));
}

// What completes "inline assembly that ...", or NULL if the instructions can be followed.
static const char *obstacle_in_template(Arena *arena, const char *template) {
    for (size_t i = 0; i < G_N_ELEMENTS(special_registers); i++)
        if (*lex_find_word(template, special_registers[i]))
            return arena_printf(arena, "uses the register `%s`", special_registers[i]);
    // An instruction ends at a semicolon or with its line, and may have a predicate before it.
    g_autoptr(GRegex) instruction =
        g_regex_new("(?:^|[;\\n])[\\s{}]*(?:@\\S+\\s+)?\\.?(\\w+|[^\\s{};])", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(instruction, template, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!computes_in_registers(name))
            return arena_printf(arena, "has the instruction `%s`", name);
    }
    return NULL;
}

// Reads `asm ("template" : outputs : inputs : clobbers)`. Returns as obstacle_in_template does.
static const char *read_statement(Arena *arena, const char *text, unsigned *output_count) {
    enum { TEMPLATE, OUTPUTS, INPUTS, CLOBBERS } section = TEMPLATE;
    const char *obstacle = NULL;
    int depth = 0;
    for (Token token = lex_first(text, LANGUAGE_OPENCL); token.kind != TOKEN_END && !obstacle;
         token = lex_next(token)) {
        depth += token_nesting(token);
        if (token_is(token, "goto"))
            return "jumps";
        section += depth == 1 && token_is(token, ":");
        if (depth != 1 || token.kind != TOKEN_STRING)
            continue;
        g_autofree char *escaped = g_strndup(token.begin + 1, token.end - token.begin - 2);
        g_autofree char *string = g_strcompress(escaped);
        *output_count += section == OUTPUTS;
        if (section == TEMPLATE)
            obstacle = obstacle_in_template(arena, string);
        else if (section == CLOBBERS ? g_str_equal(string, "memory") : strchr(string, 'm') != NULL)
            obstacle = "may touch memory";
    }
    return obstacle;
}

static const Expr *any_value(Lowerer *lowerer, Node *node, const Type *type, const Expr *const *inputs,
                             unsigned count) {
    Expr *expr = new_expr(lowerer, EXPR_BUILTIN, type, node);
    expr->builtin.builtin = builtin_find(BUILTIN_NAME_OF_ASSEMBLY);
    expr->builtin.name = BUILTIN_NAME_OF_ASSEMBLY;
    expr->builtin.args = inputs;
    expr->builtin.count = count;
    return expr;
}

void append_assembly(Lowerer *lowerer, Node *node, Loc loc, GPtrArray *list) {
    const char *text = tree_assembly(&lowerer->scope.tree, node);
    unsigned outputs = 0, count = 0;
    const char *obstacle = text ? read_statement(lowerer->scratch, text, &outputs) : "cannot be read";
    const Expr **operands = ARENA_ARRAY(lowerer->arena, const Expr *, node->count);
    for (Node *child = node->first; child && !obstacle; child = child->next, count++) {
        operands[count] = (count < outputs ? lower_expr : lower_value)(lowerer, child);
        if (!type_is_number(type_lane(operands[count]->type)))
            obstacle = "has an operand which is not a number";
        else if (count < outputs && !expr_is_place(operands[count]))
            obstacle = "cannot be read";
    }
    if (obstacle || outputs > count) {
        const char *what =
            arena_printf(lowerer->arena, "inline assembly that %s", obstacle ? obstacle : "cannot be read");
        append_opaque(lowerer, loc, what, list);
        return;
    }
    // The first value evaluates the inputs. One that is also an output is not read: its store conflicts with
    // all that a read would.
    const Expr *first = any_value(lowerer, node, outputs ? operands[0]->type : type_void(),
                                  operands + outputs, count - outputs);
    append_effect(lowerer, outputs ? build_assignment(lowerer, operands[0], first) : first, list);
    for (unsigned i = 1; i < outputs; i++)
        append_effect(
            lowerer,
            build_assignment(lowerer, operands[i], any_value(lowerer, node, operands[i]->type, NULL, 0)),
            list);
}
