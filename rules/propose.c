#include "rules/propose.h"

bool rule_may_propose(const RuleContext *ctx, const Finding *finding) {
    return finding && ctx->report->wants_proposals;
}

static void add_proposal(Arena *arena, Finding *finding, const Source *source, Proposal proposal) {
    for (unsigned i = 0; i < proposal.count; i++) {
        const Loc written = loc_origin((Loc){source, proposal.edits[i].begin, proposal.edits[i].end});
        if (!written.source || (i > 0 && !g_str_equal(proposal.file, written.source->path)))
            return;
        proposal.file = arena_strdup(arena, written.source->path);
        proposal.edits[i] = (Edit){written.begin, written.end, arena_strdup(arena, proposal.edits[i].text)};
    }
    if (!finding->proposals)
        finding->proposals = arena_array(arena, sizeof(Proposal));
    g_array_append_val(finding->proposals, proposal);
}

void rule_propose(RuleContext *ctx, Finding *finding, Loc loc, const char *text) {
    add_proposal(ctx->report->arena, finding, loc.source,
                 (Proposal){.edits = {{loc.begin, loc.end, text}}, .count = 1});
}

void rule_propose_around(RuleContext *ctx, Finding *finding, Loc loc, const char *before, const char *after) {
    add_proposal(
        ctx->report->arena, finding, loc.source,
        (Proposal){.edits = {{loc.begin, loc.begin, before}, {loc.end, loc.end, after}}, .count = 2});
}

bool text_matches(const Source *source, uint32_t offset, const char *pattern, Loc *groups, int count) {
    if (!source || offset > source->length)
        return false;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(regex, source->text, source->length, (int)offset, 0, &match, NULL))
        return false;
    for (int i = 0; i < count; i++) {
        int begin = 0, end = 0;
        g_match_info_fetch_pos(match, i, &begin, &end);
        groups[i] = (Loc){source, (uint32_t)MAX(begin, 0), (uint32_t)MAX(end, 0)};
    }
    return true;
}

const char *text_at(Arena *arena, Loc loc) {
    return arena_strndup(arena, loc.source->text + loc.begin, loc.end - loc.begin);
}
