// The lanes of a swizzle, the parts of a `for` and the text of an `asm`, which libclang keeps to itself.
// Where macros hide them in the source, they are read from clang's printing of the declaration, in which they
// come in the order of the tree.
#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/lower/tree.h"

#include <string.h>

// Returns how many lanes `name` picks from a vector of `width`, or 0 if it is no swizzle.
static unsigned parse_accessor(const char *name, unsigned width, uint8_t lanes[MAX_LANES]) {
    const unsigned half = (width + 1) / 2;
    const struct {
        const char *name;
        unsigned first, step;
    } halves[] = {{"lo", 0, 1}, {"hi", half, 1}, {"even", 0, 2}, {"odd", 1, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(halves); i++) {
        if (g_str_equal(name, halves[i].name)) {
            for (unsigned lane = 0; lane < half; lane++)
                lanes[lane] = (uint8_t)(halves[i].first + lane * halves[i].step);
            return half;
        }
    }

    static const char letters[] = "xyzwrgba";
    const bool is_numeric = g_ascii_tolower(name[0]) == 's';
    unsigned count = 0;
    for (const char *at = name + is_numeric; *at; at++) {
        const char *letter = strchr(letters, *at);
        if (count == MAX_LANES || !(is_numeric ? g_ascii_isxdigit(*at) : letter != NULL))
            return 0;
        lanes[count++] = (uint8_t)(is_numeric ? g_ascii_xdigit_value(*at) : (letter - letters) % 4);
    }
    return count;
}

static bool looks_like_accessor(const char *name) {
    uint8_t lanes[MAX_LANES];
    return parse_accessor(name, MAX_LANES, lanes) > 0;
}

// What the tree and the text each hold, in order. Fields with names such as `x` count as selections.
typedef struct {
    GPtrArray *selections, *loops, *assemblies; // Of Node.
    GPtrArray *names, *assembly_texts;
    GByteArray *parts;
} Matches;

static bool is_field_like_accessor(const Node *node) {
    if (node_kind(node) != CXCursor_MemberRefExpr && node_kind(node) != CXCursor_MemberRef)
        return false;
    const CXString name = clang_getCursorSpelling(node->cursor);
    const bool is_alike = looks_like_accessor(clang_getCString(name));
    clang_disposeString(name);
    return is_alike;
}

static void search_tree(Node *node, Matches *found) {
    const UnexposedKind hidden =
        node_kind(node) == CXCursor_UnexposedExpr ? node_unexposed_kind(node) : UNEXPOSED_OTHER;
    if (node_kind(node) == CXCursor_ForStmt || node_kind(node) == CXCursor_CXXForRangeStmt)
        g_ptr_array_add(found->loops, node);
    if (node_kind(node) == CXCursor_GCCAsmStmt)
        g_ptr_array_add(found->assemblies, node);
    Node *child = node_kind(node) == CXCursor_VarDecl ? node_initializer(node) : node->first;
    for (; child; child = child->next) {
        search_tree(child, found);
        if (hidden == UNEXPOSED_BINARY_CONDITIONAL && child == node->first)
            child = child->next->next;
    }
    if (hidden == UNEXPOSED_SWIZZLE || is_field_like_accessor(node))
        g_ptr_array_add(found->selections, node);
}

// `at` is just inside the parenthesis.
static uint8_t read_for_parts(const char *at) {
    unsigned parts = 0;
    unsigned part = FOR_INIT;
    for (at = lex_skip_blanks(at); *at && *at != ')'; at = lex_skip_blanks(lex_skip_group(at))) {
        if (*at == ';')
            part <<= 1;
        else
            parts |= part;
    }
    return (uint8_t)parts;
}

static void search_text(Arena *arena, const char *text, Matches *found) {
    for (Token token = lex_first(text, LANGUAGE_CXX), next; token.kind != TOKEN_END; token = next) {
        next = lex_next(token);
        if (token_is(token, "for") && token_is(next, "(")) {
            const uint8_t parts = read_for_parts(next.end);
            g_byte_array_append(found->parts, &parts, 1);
        } else if (token_is(token, "asm") && (token_is(next, "(") || next.kind == TOKEN_IDENTIFIER)) {
            const char *end = lex_skip_group(strchrnul(token.begin, '('));
            g_ptr_array_add(found->assembly_texts, arena_strndup(arena, token.begin, end - token.begin));
        } else if ((token_is(token, ".") || token_is(token, "->")) && next.begin == token.end) {
            char *name = arena_strndup(arena, next.begin, next.end - next.begin);
            if (looks_like_accessor(name))
                g_ptr_array_add(found->names, name);
        }
    }
}

static void read_printed(CursorTree *tree) {
    if (tree->is_printed)
        return;
    tree->is_printed = true;
    g_autoptr(GByteArray) parts = g_byte_array_new();
    Matches found = {arena_ptr_array(tree->arena), arena_ptr_array(tree->arena), arena_ptr_array(tree->arena),
                     arena_ptr_array(tree->arena), arena_ptr_array(tree->arena), parts};
    g_autofree char *text = cursor_print(tree->root->cursor, true);
    search_tree(tree->root, &found);
    search_text(tree->arena, text, &found);

    // Where the two disagree, as `typeof` can make them, nothing is known.
    if (found.selections->len == found.names->len)
        for (unsigned i = 0; i < found.names->len; i++)
            ((Node *)found.selections->pdata[i])->printed = found.names->pdata[i];
    if (found.assemblies->len == found.assembly_texts->len)
        for (unsigned i = 0; i < found.assemblies->len; i++)
            ((Node *)found.assemblies->pdata[i])->printed = found.assembly_texts->pdata[i];
    if (found.loops->len == parts->len)
        for (unsigned i = 0; i < parts->len; i++)
            ((Node *)found.loops->pdata[i])->for_parts = parts->data[i];
}

// The word with which the swizzle ends in the source, unless a macro may have had a hand in it.
static const char *written_accessor(CursorTree *tree, Node *swizzle) {
    const Loc end = parse_spelling(tree->parse, clang_getRangeEnd(node_range(swizzle)));
    if (!end.source)
        return NULL;
    uint32_t begin = end.begin;
    while (begin > 0 && lex_is_word_char(end.source->text[begin - 1]))
        begin--;
    if (begin == 0 || end.source->text[begin - 1] == '\n') // It may go on from a spliced line.
        return NULL;
    const char *name = arena_strndup(tree->arena, end.source->text + begin, end.begin - begin);
    return looks_like_accessor(name) && !parse_may_be_macro(tree->parse, name) ? name : NULL;
}

bool tree_swizzle_lanes(CursorTree *tree, Node *swizzle, unsigned width, uint8_t lanes[MAX_LANES]) {
    const char *name = written_accessor(tree, swizzle);
    if (!name) {
        read_printed(tree);
        name = swizzle->printed;
    }
    const long long count = MAX(clang_getNumElements(node_canonical_type(swizzle)), 1);
    return name && width <= MAX_LANES && parse_accessor(name, width, lanes) == count;
}

bool tree_for_parts(CursorTree *tree, Node *loop, unsigned *parts) {
    const unsigned written = loop->count - 1;
    if (written == 0 || written == 3) {
        *parts = written ? FOR_INIT | FOR_CONDITION | FOR_STEP : 0;
        return true;
    }
    read_printed(tree);
    *parts = loop->for_parts;
    return (unsigned)__builtin_popcount(*parts) == written;
}

const char *tree_assembly(CursorTree *tree, Node *statement) {
    read_printed(tree);
    return statement->printed;
}
