// runner/libexec.h: finds the files that are built and installed with clcheck: its worker and its layer.
#pragma once

#include <glib.h>

// An absolute path. If there is none, the error says what to install.
char *libexec_path(const char *name, GError **error);
