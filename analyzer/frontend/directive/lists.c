#include "analyzer/frontend/directive/lists.h"

#include "analyzer/ir/operands.h"
#include "analyzer/ir/walk.h"

#include <string.h>

static const ListProperty properties[] = {LIST_DISTINCT, LIST_SORTED};

// ---- Syntax

// Where `text` first uses one of the words as a function, or NULL. As a name of a value, each is free.
static const char *find_claim(const char *text, ListProperty *property) {
    for (const char *at = text; *at; at = lex_is_word_char(*at) ? lex_skip_word(at) : at + 1) {
        for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
            *property = properties[i];
            if (lex_starts_with_word(at, list_property_name(*property)) &&
                *lex_skip_spaces(lex_skip_word(at)) == '(')
                return at;
        }
    }
    return NULL;
}

// The first `&&` outside brackets; or the end of the text, also if an operator there binds less tightly.
static const char *conjunct_end(const char *text) {
    const char *first = NULL, *at = text;
    for (int depth = 0; *at; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth == 0 && (*at == '?' || *at == ',' || lex_starts_with(at, "||")))
            return strchr(at, '\0');
        if (depth == 0 && !first && lex_starts_with(at, "&&"))
            first = at;
    }
    return first ? first : at;
}

static bool add_conjunct(Arena *arena, Phrase part, Directive *directive, GError **error) {
    if (directive->operand_count + directive->list_count == MAX_OPERANDS)
        return PHRASE_FAIL(error, part, "this 'assume' has more than %d parts; write several", MAX_OPERANDS);
    ListProperty property = LIST_DISTINCT;
    const char *word = find_claim(part.text, &property);
    if (!word) {
        DirectiveOperand *operand = &directive->operands[directive->operand_count++];
        *operand = (DirectiveOperand){.purpose = PURPOSE_ASSUMPTION, .phrase = part};
        return operand_rewrite(arena, operand, error);
    }
    const char *spelling = list_property_name(property);
    const char *name = lex_skip_spaces(strchr(word, '(') + 1), *end = lex_skip_word(name);
    if (end == name || *lex_skip_spaces(end) != ')')
        return phrase_fail(error, part, name, "expected a buffer's name, as in '%s(indices)'", spelling);
    if (word != part.text || lex_skip_spaces(end)[1])
        return phrase_fail(error, part, word, "'%s' must stand alone, or be joined to the rest by '&&'",
                           spelling);
    directive->lists[directive->list_count++] =
        (ListClaim){property, phrase_part(arena, part, name, end - name)};
    return true;
}

bool assume_split(Arena *arena, Phrase text, Directive *directive, GError **error) {
    for (const char *at = text.text;;) {
        ListProperty property = LIST_DISTINCT;
        const char *end = find_claim(at, &property) ? conjunct_end(at) : strchr(at, '\0');
        if (!add_conjunct(arena, phrase_part(arena, text, at, end - at), directive, error))
            return false;
        if (!*end)
            return true;
        at = end + strlen("&&");
    }
}

// ---- Whether a buffer is written

typedef struct {
    GHashTable *pointers; // Of Variable: those that start out in the buffer.
    const Expr *write;
} WriteSearch;

// Whether `expr`, a pointer or a place, plainly lies in the buffer.
static bool lies_in_buffer(const WriteSearch *search, const Expr *expr) {
    expr = expr_holder(expr);
    if (expr->kind == EXPR_LOAD)
        return expr->operand->kind == EXPR_VARIABLE &&
               g_hash_table_contains(search->pointers, expr->operand->variable);
    if (expr->kind == EXPR_DEREF || expr->kind == EXPR_ADDRESS || expr->kind == EXPR_CAST)
        return lies_in_buffer(search, expr->operand);
    if (expr->kind == EXPR_INDEX)
        return lies_in_buffer(search, expr->index.base);
    return expr->kind == EXPR_BINARY && expr->type->kind == TYPE_POINTER &&
           lies_in_buffer(search, expr->binary.lhs);
}

// The place or the pointer that `expr` stores to, or NULL.
static const Expr *store_target(const Expr *expr) {
    if (expr->kind != EXPR_BUILTIN)
        return expr->kind == EXPR_ASSIGN ? expr->assign.target : NULL;
    return builtin_store_target(expr);
}

static bool follow_declaration(const Stmt *stmt, void *data) {
    WriteSearch *search = data;
    const Variable *variable = stmt->kind == STMT_DECLARE ? stmt->variable : NULL;
    if (variable && variable->type->kind == TYPE_POINTER && variable->init &&
        lies_in_buffer(search, variable->init))
        g_hash_table_add(search->pointers, (void *)variable);
    return true;
}

static bool find_write(const Expr *expr, void *data) {
    WriteSearch *search = data;
    const Expr *target = store_target(expr);
    if (!search->write && target && lies_in_buffer(search, target))
        search->write = expr;
    const Function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    for (unsigned i = 0; callee && callee->body && i < MIN(expr->call.count, callee->param_count); i++)
        if (lies_in_buffer(search, expr->call.args[i]) &&
            g_hash_table_add(search->pointers, (void *)callee->variables[i]))
            walk_stmt(callee->body, &(Visitor){follow_declaration, find_write, search});
    return true;
}

// A write that this misses costs the user only the error: the prover applies a claim to no buffer that it
// sees written.
bool list_claim_check(const ListClaim *claim, const Function *kernel, const Variable *param, GError **error) {
    const char *word = list_property_name(claim->property);
    const Type *type = param->type;
    if (type->kind != TYPE_POINTER || type->space == SPACE_LOCAL)
        return PHRASE_FAIL(error, claim->name,
                           "'%s' is for a global or constant buffer, but '%s' has type '%s'", word,
                           param->name, type->spelling);
    if (!type_is_number(type->element))
        return PHRASE_FAIL(error, claim->name, "'%s' is for a buffer of numbers, but '%s' holds '%s'", word,
                           param->name, type->element->spelling);
    g_autoptr(GHashTable) pointers = g_hash_table_new(NULL, NULL);
    g_hash_table_add(pointers, (void *)param);
    WriteSearch search = {pointers, NULL};
    walk_stmt(kernel->body, &(Visitor){follow_declaration, find_write, &search});
    return !search.write ||
           PHRASE_FAIL(error, claim->name,
                       "'%s' is for a buffer that is only read, but kernel '%s' writes '%s' on line %u", word,
                       kernel->name, param->name, loc_line(search.write->loc));
}
