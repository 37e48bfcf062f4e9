// Turns clang's locations, which may lie in macros, into places in the user's files.
#include "analyzer/frontend/lexer.h"
#include "analyzer/frontend/parse/state.h"

typedef void Locator(CXSourceLocation, CXFile *, unsigned *line, unsigned *column, unsigned *offset);

static Loc locate(const Parse *parse, Locator *locator, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    locator(location, &file, NULL, NULL, &offset);
    const Source *source = g_hash_table_lookup(parse->source_of, file);
    return source && offset <= source->length ? (Loc){source, offset, offset} : (Loc){0};
}

static bool same_start(Loc a, Loc b) {
    return a.source == b.source && a.begin == b.begin;
}

static Loc token_at(Loc start) {
    if (start.source)
        start.end = (uint32_t)(lex_skip_token(start.source->text + start.begin) - start.source->text);
    return start;
}

// The name of a macro, with its arguments.
static Loc macro_use_at(Parse *parse, Loc start) {
    if (!start.source)
        return start;
    if (!same_start(start, parse->last_use)) {
        parse->last_use = token_at(start);
        const char *text = start.source->text;
        const char *next = lex_skip_blanks(text + parse->last_use.end);
        if (*next == '(')
            parse->last_use.end = (uint32_t)(lex_skip_group(next) - text);
    }
    return parse->last_use;
}

static ResolvedLocation resolve(Parse *parse, CXSourceLocation location) {
    const Loc use = locate(parse, clang_getExpansionLocation, location);
    const Loc spelling = use.source ? parse_spelling(parse, location) : use;
    if (same_start(use, spelling))
        return (ResolvedLocation){.loc = use};
    const Loc loc = locate(parse, clang_getFileLocation, location);
    if (same_start(loc, spelling)) // In a macro's argument.
        return (ResolvedLocation){.loc = loc, .use = use};
    return (ResolvedLocation){.loc = macro_use_at(parse, loc), .use = use, .body = spelling};
}

// A node and its first child start at one location, and it ends where its last child does.
static ResolvedLocation resolve_cached(Parse *parse, CXSourceLocation location) {
    for (unsigned i = 0; i < CACHED_LOCATIONS; i++)
        if (clang_equalLocations(parse->cached_locations[i].location, location))
            return parse->cached_locations[i].resolved;
    CachedLocation *known = &parse->cached_locations[parse->cached_location_count++ % CACHED_LOCATIONS];
    *known = (CachedLocation){location, resolve(parse, location)};
    return known->resolved;
}

Loc parse_spelling(Parse *parse, CXSourceLocation location) {
    return locate(parse, clang_getSpellingLocation, location);
}

Loc parse_range(Parse *parse, CXSourceRange range) {
    ResolvedLocation first = resolve_cached(parse, clang_getRangeStart(range));
    ResolvedLocation last = resolve_cached(parse, clang_getRangeEnd(range));
    // A range that leaves a macro's arguments takes in the whole use.
    if (!same_start(first.use, last.use)) {
        if (first.use.source)
            first.loc = first.use;
        if (last.use.source)
            last.loc = macro_use_at(parse, last.use);
    }
    if (first.loc.source != last.loc.source)
        return token_at(first.loc);
    if (last.loc.end <= first.loc.begin && first.use.source)
        return macro_use_at(parse, first.use);
    return (Loc){first.loc.source, MIN(first.loc.begin, last.loc.begin), MAX(first.loc.end, last.loc.end)};
}

Loc parse_token(Parse *parse, CXSourceLocation location) {
    const Loc loc = resolve_cached(parse, location).loc;
    return loc.begin == loc.end ? token_at(loc) : loc;
}

const Loc *parse_macro_body(Parse *parse, CXSourceLocation location) {
    const Loc token = token_at(resolve_cached(parse, location).body);
    return token.source ? arena_copy(parse->arena, &token, 1, sizeof token) : NULL;
}

GArray *parse_skipped(Parse *parse) {
    GArray *skipped = arena_array(parse->arena, sizeof(Loc));
    CXSourceRangeList *list = clang_getAllSkippedRanges(parse->clang);
    for (unsigned i = 0; i < list->count; i++) {
        const Loc loc = parse_range(parse, list->ranges[i]);
        if (loc.source)
            g_array_append_val(skipped, loc);
    }
    clang_disposeSourceRangeList(list);
    return skipped;
}
