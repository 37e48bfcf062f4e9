// cli/output/json.h: what every JSON output needs beyond jansson.
#pragma once

#include <glib.h>
#include <jansson.h>

// A string, with whatever is not UTF-8 replaced; or NULL for NULL, which json_pack's `o*` and `o?` take.
json_t *json_text(const char *text);

// Takes `document`.
void json_write(GString *out, json_t *document);
