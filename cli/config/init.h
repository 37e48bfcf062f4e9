// cli/config/init.h: `clcheck init`: writes the builds that are inferred as a config, and never replaces one.
#pragma once

#include "cli/options/options.h"
#include "cli/output/printer.h"

// Where a config holds already, `printer` gets the entries that it lacks. Notices say what is still missing.
bool init_config(const Printer *printer, const Options *options, Report *report, GError **error);
