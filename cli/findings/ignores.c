#include "cli/findings/ignores.h"

#include "analyzer/frontend/directive/bind.h"
#include "cli/findings/ignore_scope.h"
#include "cli/findings/retain.h"
#include "cli/options/selection.h"
#include "cli/project/file_kind.h"

// One name in one directive.
typedef struct {
    const char *name;
    const Position *position, *scope;
    bool is_certain; // Its file compiled, so that all of it was checked.
    bool is_used;
} Ignore;

typedef struct {
    Arena *arena;
    Report *notes, *report;
    GHashTable *by_file; // From a path to an array of Ignore.
} IgnoreIndex;

// A note's related position is its scope. One that `#if` leaves out has none.
static void note_directive(Report *notes, const Unit *unit, Phrase phrase, const Directive *directive) {
    const Source *source = phrase.loc.source;
    const Loc scope = directive->kind == DIRECTIVE_IGNORE_FILE ? (Loc){source, 0, source->length}
                                                               : ignore_scope(phrase, unit->language);
    const char *at = phrase.text + (directive->phrase.loc.end - phrase.loc.begin);
    for (const char *const *rule = directive->rules; *rule; rule++) {
        at = strstr(at, *rule);
        const uint32_t begin = phrase.loc.begin + (uint32_t)(at - phrase.text);
        at += strlen(*rule);
        const Loc name = {source, begin, begin + (uint32_t)strlen(*rule)};
        Finding *note =
            report_add_finding(notes, *rule, unit->has_errors ? SEVERITY_ERROR : SEVERITY_NOTE, name, "");
        if (!directive_is_inactive(unit, phrase.loc))
            finding_relate(notes, note, scope, "its scope");
    }
}

static void note_source(Report *notes, const Unit *unit, const Source *source) {
    g_autoptr(Arena) arena = arena_new();
    const GArray *phrases = directives_scan(arena, source, unit->language);
    for (unsigned i = 0; i < phrases->len; i++) {
        const Phrase phrase = g_array_index(phrases, Phrase, i);
        GPtrArray *directives = arena_ptr_array(arena);
        g_autoptr(GError) error = NULL;
        if (!directives_parse(arena, phrase, directives, &error)) {
            if (lex_starts_with(phrase.text, "ignore") && !directive_is_inactive(unit, phrase.loc))
                report_add_failure(notes, source->path, error->message);
            continue;
        }
        for (unsigned j = 0; j < directives->len; j++) {
            const Directive *directive = directives->pdata[j];
            if (directive->kind == DIRECTIVE_IGNORE || directive->kind == DIRECTIVE_IGNORE_FILE)
                note_directive(notes, unit, phrase, directive);
        }
    }
}

void ignores_note(Report *notes, const Unit *unit) {
    if (!notes)
        return;
    note_source(notes, unit, unit->source);
    for (unsigned i = 0; i < unit->headers->len; i++)
        note_source(notes, unit, unit->headers->pdata[i]);
}

static GArray *add_file(IgnoreIndex *index, const char *file) {
    GArray *ignores = arena_array(index->arena, sizeof(Ignore));
    g_hash_table_insert(index->by_file, (char *)file, ignores);
    return ignores;
}

static bool check_name(const IgnoreIndex *index, const Finding *note) {
    const Position *at = &note->position;
    g_autoptr(GError) error = NULL;
    if (selection_add(index->arena, arena_ptr_array(index->arena), note->rule, &error))
        return true;
    report_add_failure(
        index->report, at->file,
        arena_printf(index->arena, "%s:%u:%u: %s", at->file, at->line, at->column, error->message));
    return false;
}

// A header is noted by each file that includes it.
static Ignore *find_repeat(const GArray *ignores, const Position *position) {
    for (unsigned i = 0; i < ignores->len; i++) {
        Ignore *known = &g_array_index(ignores, Ignore, i);
        if (known->position->line == position->line && known->position->column == position->column)
            return known;
    }
    return NULL;
}

static void add_note(IgnoreIndex *index, const Finding *note) {
    GArray *ignores = g_hash_table_lookup(index->by_file, note->position.file);
    if (!ignores)
        ignores = add_file(index, note->position.file);
    const bool is_certain = note->severity == SEVERITY_NOTE;
    Ignore *known = find_repeat(ignores, &note->position);
    if (known) {
        known->is_certain &= is_certain;
    } else if (note->related->len > 0 && check_name(index, note)) {
        const Position *scope = &g_array_index(note->related, Related, 0).position;
        g_array_append_vals(ignores, &(Ignore){note->rule, &note->position, scope, is_certain, false}, 1);
    }
}

static void take_notes(IgnoreIndex *index) {
    for (unsigned i = 0; i < index->notes->findings->len; i++)
        add_note(index, index->notes->findings->pdata[i]);
    for (unsigned i = 0; i < index->notes->failures->len; i++) {
        const Remark *failure = index->notes->failures->pdata[i];
        report_add_failure(index->report, failure->file, failure->message);
    }
    g_ptr_array_set_size(index->notes->findings, 0);
    g_ptr_array_set_size(index->notes->failures, 0);
}

static GArray *ignores_in(IgnoreIndex *index, const char *file) {
    GArray *ignores = g_hash_table_lookup(index->by_file, file);
    if (ignores)
        return ignores;
    ignores = add_file(index, file);
    g_autoptr(Arena) scratch = arena_new();
    const Source *source = source_load(scratch, file, NULL);
    if (source) // With no compiler to say what `#if` leaves out, what cannot be read may not count.
        note_source(index->notes, &(Unit){.language = file_language(file_kind(file)), .has_errors = true},
                    source);
    g_ptr_array_set_size(index->notes->failures, 0);
    take_notes(index);
    return ignores;
}

// A comment at the end of a call that takes several lines is meant for that call.
static bool reaches(const Ignore *ignore, const Position *position) {
    return (position->line >= ignore->scope->line && position->line <= ignore->scope->end_line) ||
           position->end_line == ignore->position->line;
}

static bool silence_at(IgnoreIndex *index, const char *rule, const Position *position) {
    const RuleEntry *entry = rules_find(rule);
    const GArray *ignores = ignores_in(index, position->file);
    bool is_silenced = false;
    for (unsigned i = 0; entry && i < ignores->len; i++) {
        Ignore *ignore = &g_array_index(ignores, Ignore, i);
        if (reaches(ignore, position) && selection_names(ignore->name, entry))
            is_silenced = ignore->is_used = true;
    }
    return is_silenced;
}

// Every directive that applies counts as used, so none is skipped.
static bool is_unsuppressed(const void *item, void *index) {
    const Finding *finding = item;
    bool is_silenced = silence_at(index, finding->rule, &finding->position);
    for (unsigned i = 0; i < finding->related->len; i++) {
        const Related *related = &g_array_index(finding->related, Related, i);
        is_silenced |= related->is_access && silence_at(index, finding->rule, &related->position);
    }
    return !is_silenced;
}

static void report_unused(IgnoreIndex *index, const Ignore *ignore) {
    const Rule *rule = &rule_unused_ignore;
    Report *report = index->report;
    if (g_str_equal(ignore->name, rule->id) || silence_at(index, rule->id, ignore->position))
        return;
    const char *message = arena_printf(index->arena, "there is no '%s' finding here to ignore", ignore->name);
    Finding *finding = report_add_finding(report, rule->id, rule->severity, (Loc){0}, message);
    finding->position = *ignore->position;
    finding->position.file = arena_strdup(report->arena, ignore->position->file);
    finding->position.line_text = arena_strdup(report->arena, ignore->position->line_text);
    finding_set_help(report, finding, "remove it, or move the comment to the line that it is meant for");
}

void ignores_apply(Report *notes, const UnusedIgnoreTest *test, Report *report) {
    g_autoptr(Arena) arena = arena_new();
    IgnoreIndex index = {arena, notes, report, arena_hash_table(arena, g_str_hash, g_str_equal)};
    take_notes(&index);
    retain_items(report->findings, is_unsuppressed, &index);

    g_autoptr(GList) files = test ? g_hash_table_get_values(index.by_file) : NULL;
    for (const GList *file = files; file; file = file->next) {
        const GArray *ignores = file->data;
        for (unsigned j = 0; j < ignores->len; j++) {
            const Ignore *ignore = &g_array_index(ignores, Ignore, j);
            if (!ignore->is_used && ignore->is_certain &&
                test->is_needless(ignore->position->file, ignore->name, test->data))
                report_unused(&index, ignore);
        }
    }
}
