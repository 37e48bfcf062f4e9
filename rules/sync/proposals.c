#include "rules/sync/proposals.h"

#include "analyzer/frontend/lexer.h"
#include "analyzer/ir/builtins.h"
#include "analyzer/ir/walk.h"
#include "rules/propose.h"

#include <string.h>

enum { MAX_GAPS = 8 };

// A place in a block where a statement can be added.
typedef struct {
    uint32_t begin, end;   // From the end of what comes before it, to the start of what comes after.
    const Stmt *neighbour; // The statement whose indentation to take.
    unsigned depth;
} InsertionPoint;

typedef struct {
    Loc range; // Where the barrier has to be.
    unsigned depth;
    GArray *points;
} InsertionSearch;

static bool is_written_block(const Stmt *stmt) {
    return stmt->kind == STMT_BLOCK && stmt->loc.source && stmt->loc.source->text[stmt->loc.begin] == '{';
}

// An expression's place leaves its semicolon out.
static uint32_t end_of_statement(const Stmt *stmt) {
    Loc semicolon;
    return text_matches(stmt->loc.source, stmt->loc.end, "\\s*;", &semicolon, 1) ? semicolon.end
                                                                                 : stmt->loc.end;
}

static void add_point(InsertionSearch *search, const Stmt *block, unsigned index) {
    const Stmt *before = index > 0 ? block->block.items[index - 1] : NULL;
    const Stmt *after = index < block->block.count ? block->block.items[index] : NULL;
    const Stmt *neighbour = before ? before : after;
    const Source *source = search->range.source;
    if (!neighbour || neighbour->loc.source != source || (after && after->loc.source != source))
        return;
    const uint32_t begin = before ? before->loc.end : block->loc.begin + 1;
    if (begin <= search->range.begin || begin >= search->range.end)
        return;
    const InsertionPoint point = {before ? end_of_statement(before) : begin,
                                  after ? after->loc.begin : block->loc.end - 1, neighbour, search->depth};
    // Nothing fits between the statements of one macro, or the variables of one declaration.
    if (point.begin <= point.end && !text_matches(source, point.begin, "\\s*,", NULL, 0))
        g_array_append_val(search->points, point);
}

static bool search_block(const Stmt *stmt, void *data) {
    InsertionSearch *search = data;
    if (!is_written_block(stmt) || stmt->loc.source != search->range.source)
        return true;
    search->depth++;
    for (unsigned i = 0; i <= stmt->block.count; i++)
        add_point(search, stmt, i);
    for (unsigned i = 0; i < stmt->block.count; i++)
        walk_stmt(stmt->block.items[i], &(Visitor){.stmt = search_block, .data = search});
    search->depth--;
    return false;
}

// The later a barrier stands, the more of the accesses before it it puts in order.
static int compare_points(const void *left, const void *right) {
    const InsertionPoint *a = left, *b = right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return (a->begin < b->begin) - (a->begin > b->begin);
}

// A line end as the file has them, and the indentation of the line that holds `loc`.
static const char *new_line_like(Arena *arena, Loc loc) {
    const char *line = loc.source->text + loc.source->line_starts[source_line_at(loc.source, loc.begin) - 1];
    const char *end = strpbrk(line, "\r\n");
    end = end ? end : strpbrk(loc.source->text, "\r\n");
    const char *line_end = !end || *end == '\n' ? "\n" : end[1] == '\n' ? "\r\n" : "\r";
    return arena_printf(arena, "%s%.*s", line_end, (int)strspn(line, " \t"), line);
}

// Whether only comments follow `offset` on its line, and a line that is put after it would stand alone.
static bool find_rest_of_line(const Source *source, uint32_t offset, Loc *rest) {
    const char *at = source->text + offset, *end = at + strcspn(at, "\r\n");
    for (Token token = lex_first_with_comments(at, LANGUAGE_OPENCL); token.begin < end;
         token = lex_next_with_comments(token))
        if (token.kind != TOKEN_COMMENT || token.end > end)
            return false;
    *rest = (Loc){source, offset, (uint32_t)(end - source->text)};
    return *end && end[-1] != '\\';
}

static void propose_at(RuleContext *ctx, Finding *finding, const InsertionPoint *point, uint32_t begin,
                       const char *barrier) {
    const Source *source = point->neighbour->loc.source;
    Loc rest = {source, begin, begin};
    const char *space = find_rest_of_line(source, begin, &rest) && rest.end <= point->end
                            ? new_line_like(ctx->arena, point->neighbour->loc)
                            : " ";
    const uint32_t at = *space == ' ' ? begin : rest.end;
    rule_propose(ctx, finding, (Loc){source, at, at}, arena_printf(ctx->arena, "%s%s", space, barrier));
}

// Where conditionals lie between two statements, the barrier may belong after them or before them.
static void propose_in_point(RuleContext *ctx, Finding *finding, const InsertionPoint *point,
                             const char *barrier) {
    const char *text = point->neighbour->loc.source->text;
    const char *last = g_strrstr_len(text + point->begin, point->end - point->begin, "#endif");
    if (last)
        propose_at(ctx, finding, point, (uint32_t)(last - text + strlen("#endif")), barrier);
    propose_at(ctx, finding, point, point->begin, barrier);
}

// The body of a loop needs braces before it can take a second statement.
static void propose_in_bare_body(RuleContext *ctx, Finding *finding, const Stmt *loop, const char *barrier) {
    const Stmt *body = loop->loop.body;
    const Source *source = loop->loc.source;
    if (!body || is_written_block(body) || body->loc.source != source || body->loc.begin <= loop->loc.begin)
        return;
    Loc text = {source, body->loc.begin, end_of_statement(body)}, rest;
    while (g_ascii_isspace(source->text[text.begin - 1]))
        text.begin--;
    if (source->text[text.begin - 1] != ')')
        return;
    if (loc_line(text) == loc_line(body->loc) || !find_rest_of_line(source, text.end, &rest)) {
        rule_propose_around(ctx, finding, text, " {", arena_printf(ctx->arena, " %s }", barrier));
        return;
    }
    text.end = rest.end;
    rule_propose_around(ctx, finding, text, " {",
                        arena_printf(ctx->arena, "%s%s%s}", new_line_like(ctx->arena, body->loc), barrier,
                                     new_line_like(ctx->arena, loop->loc)));
}

static const Function *function_holding(const Function *kernel, const Action *access, Loc loc) {
    for (unsigned i = 0; i < access->call_count; i++) {
        const Function *called = access->calls[i]->kind == EXPR_CALL ? access->calls[i]->call.function : NULL;
        if (called && called->extent.source == loc.source && called->extent.begin <= loc.begin &&
            loc.begin < called->extent.end)
            return called;
    }
    return kernel;
}

static Loc range_between_accesses(const Race *race) {
    if (race->loop)
        return race->loop->loc;
    const Stmt *first = race->parting[0], *second = race->parting[1];
    if (!first || !second || first->loc.source != second->loc.source)
        return (Loc){0};
    return (Loc){first->loc.source, first->loc.begin, second->loc.end};
}

void sync_propose_barriers(RuleContext *ctx, Finding *finding, const Race *race) {
    if (!rule_may_propose(ctx, finding))
        return;
    InsertionSearch search = {.range = range_between_accesses(race),
                              .points = arena_array(ctx->arena, sizeof(InsertionPoint))};
    if (!search.range.source)
        return;
    const char *barrier = arena_printf(ctx->arena, "barrier(%s);", race_fence_flag(race));
    if (race->loop)
        propose_in_bare_body(ctx, finding, race->loop, barrier);
    walk_stmt(function_holding(ctx->kernel, &race->accesses[1], search.range)->body,
              &(Visitor){.stmt = search_block, .data = &search});
    g_array_sort(search.points, compare_points);
    for (unsigned i = 0; i < MIN(search.points->len, MAX_GAPS); i++)
        propose_in_point(ctx, finding, &g_array_index(search.points, InsertionPoint, i), barrier);
}

void sync_propose_separator(RuleContext *ctx, Finding *finding, const Race *race) {
    enum { CALL, NAME, FLAGS, PART_COUNT };
    const Expr *call = race->separator.expr;
    const Loc written = call->macro ? *call->macro : call->loc;
    Loc parts[PART_COUNT];
    if (!rule_may_propose(ctx, finding) ||
        !text_matches(written.source, written.begin,
                      "((?:work_group_)?barrier|(?:read_|write_)?mem_fence)\\s*\\(\\s*([\\w\\s|]+?)\\s*[,)]",
                      parts, PART_COUNT))
        return;
    const char *flags = text_at(ctx->arena, parts[FLAGS]), *missing = race_fence_flag(race);
    if (call->builtin.builtin->kind == BUILTIN_FENCE)
        rule_propose(ctx, finding, parts[NAME], "barrier");
    else
        rule_propose(ctx, finding, parts[FLAGS],
                     g_str_equal(flags, "0") ? missing : arena_printf(ctx->arena, "%s | %s", flags, missing));
}
