#include "cli/findings/baseline.h"

#include "analyzer/core/error.h"
#include "cli/findings/fingerprint.h"
#include "cli/findings/retain.h"
#include "cli/output/json.h"
#include "cli/output/output.h"
#include "cli/output/printer.h"
#include "cli/project/project.h"
#include "rules/rule.h"

enum { BASELINE_VERSION = 1 };

struct Baseline {
    const char *path;
    GHashTable *fingerprints; // A set.
    GHashTable *rules;        // From a file, as it is written there, to an array of its findings' rules.
};

static const Baseline *refuse(GError **error, const Source *source, const char *cause) {
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: %s; make one with --write-baseline",
                source->path, cause);
    return NULL;
}

static void note_rule(Arena *arena, Baseline *baseline, const json_t *entry) {
    const char *file = json_string_value(json_object_get(entry, "file"));
    const char *rule = json_string_value(json_object_get(entry, "rule"));
    if (!file || !rule)
        return;
    if (!g_hash_table_contains(baseline->rules, file))
        g_hash_table_insert(baseline->rules, arena_strdup(arena, file), arena_ptr_array(arena));
    g_ptr_array_add(g_hash_table_lookup(baseline->rules, file), arena_strdup(arena, rule));
}

const Baseline *baseline_load(Arena *arena, const char *path, GError **error) {
    const Source *source = source_load(arena, path, error);
    if (!source)
        return NULL;
    json_error_t cause;
    json_auto_t *document = json_loadb(source->text, source->length, 0, &cause);
    if (!document) {
        g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s:%d:%d: not a baseline: %s", source->path,
                    cause.line, cause.column, cause.text);
        return NULL;
    }
    const json_t *entries = json_object_get(document, "baseline");
    if (!json_is_array(entries))
        return refuse(error, source, "not a baseline");
    if (json_number_value(json_object_get(document, "version")) != BASELINE_VERSION)
        return refuse(error, source, arena_printf(arena, "not a baseline of version %d", BASELINE_VERSION));

    Baseline *baseline = ARENA_NEW(arena, Baseline);
    *baseline = (Baseline){source->path, arena_hash_table(arena, g_str_hash, g_str_equal),
                           arena_hash_table(arena, g_str_hash, g_str_equal)};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *fingerprint =
            json_string_value(json_object_get(json_array_get(entries, i), "fingerprint"));
        if (!fingerprint)
            return refuse(error, source, arena_printf(arena, "entry %zu has no fingerprint", i + 1));
        g_hash_table_add(baseline->fingerprints, arena_strdup(arena, fingerprint));
        note_rule(arena, baseline, json_array_get(entries, i));
    }
    return baseline;
}

// Names findings in a way that is the same in every checkout, from any working directory.
typedef struct {
    Arena *arena;
    const Baseline *baseline;
    Fingerprinter *fingerprinter;
    const char *file, *stable_path; // Of the last finding. Those of one file come together.
} BaselineFingerprinter;

static const char *stable_path(const BaselineFingerprinter *state, const char *file) {
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *root = project_find_repository(folder);
    if (!root) {
        g_autofree char *absolute = project_absolute_path(state->baseline->path);
        root = g_path_get_dirname(absolute);
    }
    return arena_own(state->arena, project_path_from(root, file), g_free);
}

static const char *next_fingerprint(BaselineFingerprinter *state, const Finding *finding) {
    if (g_strcmp0(state->file, finding->position.file) != 0) {
        state->file = finding->position.file;
        state->stable_path = stable_path(state, state->file);
    }
    return fingerprinter_next(state->fingerprinter, finding, state->stable_path);
}

bool baseline_has_rule(const Baseline *baseline, const char *file, bool (*test)(const char *rule)) {
    g_autoptr(Arena) arena = arena_new();
    const BaselineFingerprinter state = {.arena = arena, .baseline = baseline};
    const GPtrArray *rules = g_hash_table_lookup(baseline->rules, stable_path(&state, file));
    for (unsigned i = 0; rules && i < rules->len; i++)
        if (test(rules->pdata[i]))
            return true;
    return false;
}

static bool is_not_checked(const Finding *finding) {
    return g_str_equal(finding->rule, rule_not_checked.id);
}

// Such a note has no entry, which would excuse the warning that it may become.
static bool needs_entry(const Finding *finding) {
    return !is_not_checked(finding) || finding->severity != SEVERITY_NOTE;
}

// A baseline accepts that code is not checked, but must not let it pass for clean.
static bool outlasts_entry(const void *finding, G_GNUC_UNUSED void *data) {
    if (is_not_checked(finding))
        ((Finding *)finding)->severity = SEVERITY_NOTE;
    return is_not_checked(finding);
}

static bool is_new(const void *finding, void *data) {
    BaselineFingerprinter *state = data;
    return !needs_entry(finding) ||
           !g_hash_table_contains(state->baseline->fingerprints, next_fingerprint(state, finding)) ||
           outlasts_entry(finding, NULL);
}

void baseline_apply(const Baseline *baseline, Report *report) {
    g_autoptr(Arena) arena = arena_new();
    BaselineFingerprinter state = {
        .arena = arena, .baseline = baseline, .fingerprinter = fingerprinter_new(arena)};
    retain_items(report->findings, is_new, &state);
}

// No entry names a line, so the file changes only when the findings do.
static json_t *baseline_json(const char *baseline_path, const Report *report) {
    g_autoptr(Arena) arena = arena_new();
    const Baseline baseline = {.path = baseline_path};
    BaselineFingerprinter state = {
        .arena = arena, .baseline = &baseline, .fingerprinter = fingerprinter_new(arena)};
    json_t *entries = json_array();
    for (unsigned i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (!needs_entry(finding))
            continue;
        const char *fingerprint = next_fingerprint(&state, finding);
        json_array_append_new(entries, json_pack("{so ss so* ss}", "file", json_text(state.stable_path),
                                                 "rule", finding->rule, "kernel", json_text(finding->kernel),
                                                 "fingerprint", fingerprint));
    }
    return json_pack("{si so}", "version", BASELINE_VERSION, "baseline", entries);
}

void baseline_write(const char *path, Report *report) {
    if (report->failures->len > 0) {
        report_add_failure(
            report, path,
            arena_printf(report->arena, "%s: not written, since the check is not complete", path));
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    json_write(text, baseline_json(path, report));
    g_autoptr(GError) error = NULL;
    if (!output_write_file(path, text, &error)) {
        report_add_failure(report, path, error->message);
        return;
    }
    unsigned count = 0;
    for (unsigned i = 0; i < report->findings->len; i++)
        count += needs_entry(report->findings->pdata[i]);
    report_add_notice(
        report, path,
        arena_printf(report->arena, "%s: wrote %u finding%s", path, count, plural_ending(count)));
    retain_items(report->findings, outlasts_entry, NULL);
}
