#include "cli/output/json.h"

#include "cli/output/escape.h"

json_t *json_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return json_string(valid);
}

static int append_bytes(const char *bytes, size_t length, void *out) {
    escape_json(out, bytes, length);
    return 0;
}

void json_write(GString *out, json_t *document) {
    g_assert(document);
    json_dump_callback(document, append_bytes, out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    g_string_append_c(out, '\n');
    json_decref(document);
}
