#include "cli/fix/apply.h"

#include "analyzer/core/error.h"
#include "cli/fix/fix.h"
#include "cli/output/output.h"
#include "cli/output/printer.h"

#include <string.h>

static char *encode(const Source *source, size_t *length) {
    return g_convert(source->text, source->length, source->encoding, "UTF-8", NULL, length, NULL);
}

static bool refuse_to_fix(const Source *source, const char *cause, GError **error) {
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: not fixed, since %s", source->path, cause);
    return false;
}

static bool apply(const FileFix *fix, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    const Source *old = fix->source;
    g_autofree char *bytes = NULL;
    size_t length = 0, old_length = 0, new_length = 0;
    if (!g_file_get_contents(old->path, &bytes, &length, error))
        return false;
    const Source *present = source_decode(arena, old->path, bytes, length, NULL);
    const Source *mended = edits_apply(arena, old, fix->edits);
    if (present && g_str_equal(present->text, mended->text))
        return true; // Through another link to it.
    if (!present || !g_str_equal(present->text, old->text))
        return refuse_to_fix(old, "it changed while it was checked", error);

    // What lies around the text, such as a byte-order mark, stays as it is.
    g_autofree char *old_text = encode(old, &old_length);
    g_autofree char *new_text = encode(mended, &new_length);
    const char *start = old_text && new_text ? memmem(bytes, length, old_text, old_length) : NULL;
    if (!start)
        return refuse_to_fix(old, "its encoding could not be kept", error);
    g_autoptr(GString) content = g_string_new_len(bytes, (gssize)length);
    g_string_erase(content, start - bytes, (gssize)old_length);
    g_string_insert_len(content, start - bytes, new_text, (gssize)new_length);
    return output_write_file(old->path, content, error);
}

void fixes_apply(const GPtrArray *fixes, Report *report) {
    for (unsigned i = 0; i < fixes->len; i++) {
        const FileFix *fix = fixes->pdata[i];
        const char *path = fix->source->path;
        g_autoptr(GError) error = NULL;
        // A link in a stranger's folder may lead anywhere. A kernel file in that folder has its own turn.
        if (!fix->is_named && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            report_add_notice(report, path,
                              arena_printf(report->arena,
                                           "%s: not fixed, since it is a link; name it to fix its target",
                                           path));
        else if (apply(fix, &error))
            report_add_notice(report, path,
                              arena_printf(report->arena, "%s: fixed %u finding%s", path, fix->finding_count,
                                           plural_ending(fix->finding_count)));
        else
            report_add_failure(report, path, error->message);
    }
}
