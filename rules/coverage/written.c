#include "rules/coverage/written.h"

#include "analyzer/ir/walk.h"

// Gives the arm that is open after the directive whose name is `name`.
static ConditionalArm *follow_directive(Arena *arena, ConditionalArm *open, Token name, Loc line) {
    const bool opens = lex_starts_with(name.begin, "if"), closes = !opens && token_is(name, "endif");
    if (!opens && !(open && (closes || lex_starts_with(name.begin, "el"))))
        return open;
    if (!opens)
        open->extent.end = line.begin;
    if (closes) {
        open->whole->end = line.end;
        return open->outer;
    }
    const Loc rest = {line.source, line.begin, line.source->length};
    const Token operand = lex_next(name);
    ConditionalArm *arm = ARENA_NEW(arena, ConditionalArm);
    *arm = (ConditionalArm){
        .outer = opens ? open : open->outer,
        .whole = opens ? arena_copy(arena, &rest, 1, sizeof rest) : open->whole,
        .opening = opens ? line : open->opening,
        .directive = line,
        .extent = rest,
    };
    arm->is_comment =
        (arm->outer && arm->outer->is_comment) ||
        (token_continues_line(operand) && token_is(operand, "0") && !token_continues_line(lex_next(operand)));
    return arm;
}

typedef struct {
    const Source *source;
    const GArray *tokens;
} ArmMarker;

static void mark_arms_at(const ArmMarker *marker, Loc loc) {
    unsigned low = 0, high = loc.source == marker->source ? marker->tokens->len : 0;
    while (low < high) {
        const unsigned middle = low + (high - low) / 2;
        const WrittenToken *token = &g_array_index(marker->tokens, WrittenToken, middle);
        if (token->loc.end <= loc.begin) {
            low = middle + 1;
        } else if (token->loc.begin > loc.begin) {
            high = middle;
        } else {
            for (ConditionalArm *arm = token->arm; arm && !arm->holds_ir; arm = arm->outer)
                arm->holds_ir = true;
            return;
        }
    }
}

static bool mark_statement(const Stmt *stmt, void *marker) {
    mark_arms_at(marker, stmt->loc);
    return true;
}

static bool skip_expression(G_GNUC_UNUSED const Expr *expr, G_GNUC_UNUSED void *data) {
    return false;
}

GArray *written_tokens(Arena *arena, const Unit *unit, Language language) {
    const Source *source = unit->source;
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(WrittenToken));
    ConditionalArm *arm = NULL;
    bool has_arms = false;
    for (Token token = lex_first(source->text, language); token.kind != TOKEN_END; token = lex_next(token)) {
        if (token_starts_directive(token)) {
            const Token name = lex_next(token), last = lex_last_on_line(token);
            if (token_continues_line(name))
                arm = follow_directive(arena, arm, name, loc_between(source, token.begin, last.end));
            has_arms |= arm != NULL;
            token = last;
        } else if (!arm || !arm->is_comment) {
            const WrittenToken written = {token, loc_between(source, token.begin, token.end), arm};
            g_array_append_val(tokens, written);
        }
    }

    ArmMarker marker = {source, tokens};
    for (unsigned i = 0; has_arms && i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        mark_arms_at(&marker, function->loc);
        walk_stmt(function->body, &(Visitor){mark_statement, skip_expression, &marker});
    }
    for (unsigned i = 0; has_arms && i < unit->globals->len; i++)
        mark_arms_at(&marker, ((const Variable *)unit->globals->pdata[i])->loc);
    return tokens;
}

const ConditionalArm *written_left_out(const WrittenToken *token) {
    const ConditionalArm *outermost = NULL;
    for (const ConditionalArm *arm = token->arm; arm && !arm->holds_ir; arm = arm->outer)
        outermost = arm;
    return outermost;
}

// On one line, with single spaces.
static const char *spell(Arena *arena, Loc line) {
    enum { MAX_CHARACTERS = 100 }; // The finding points at the rest.
    g_autofree char *text = g_strndup(line.source->text + line.begin, line.end - line.begin);
    g_autoptr(GString) words = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit_set(text, " \t\r\n\\", -1);
    for (char **part = parts; *part; part++)
        if (**part)
            g_string_append_printf(words, "%s%s", words->len > 0 ? " " : "", *part);
    if (g_utf8_strlen(words->str, -1) > MAX_CHARACTERS)
        g_string_append(
            g_string_truncate(words, g_utf8_offset_to_pointer(words->str, MAX_CHARACTERS) - words->str),
            "...");
    return arena_strdup(arena, words->str);
}

Gap *gap_of_arm(Report *report, const ConditionalArm *arm) {
    Arena *arena = report->arena;
    const char *cause = loc_equal(arm->directive, arm->opening)
                            ? arena_printf(arena, "`%s` is false", spell(arena, arm->directive))
                            : arena_printf(arena, "the `%s` of `%s` is not taken",
                                           spell(arena, arm->directive), spell(arena, arm->opening));
    Gap *gap = report_gap(report, cause,
                          "give the macros that select this code with -D, or list each set of them under "
                          "`variants` in .clcheck.yaml");
    gap->evidence = (Related){report_position(report, arm->directive), "this leaves it out", false};
    return gap;
}
