// analyzer/core/error.h: the errors that mean a job could not be done (exit status 2).
// A message is one line that names its cause, and starts with `FILE:` or `FILE:LINE:COLUMN:` if it has one.
// A fault in the user's code is a finding, not an error.
#pragma once

#include <glib.h>

#define CLCHECK_ERROR g_quark_from_static_string("clcheck-error")

typedef enum {
    CLCHECK_ERROR_USAGE,     // A flag or a config is wrong.
    CLCHECK_ERROR_INPUT,     // A file is missing, unreadable or not text.
    CLCHECK_ERROR_DIRECTIVE, // A directive cannot be read.
    CLCHECK_ERROR_LIMIT,     // A documented limit was passed.
    CLCHECK_ERROR_DEVICE,    // There is no driver, or no such device.
    CLCHECK_ERROR_INTERNAL,  // clcheck or one of its libraries failed.
} ClcheckError;
