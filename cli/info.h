// cli/info.h: the commands that only inform: `rules`, `explain`, `devices` and `targets`.
#pragma once

#include "cli/options/options.h"
#include "cli/output/printer.h"

bool info_rules(const Printer *printer, const Options *options, GError **error);
bool info_explain(const Printer *printer, const Options *options, GError **error);
bool info_targets(const Printer *printer, const Options *options, GError **error);
bool info_devices(const Printer *printer, const Options *options, GError **error);

// The rule's explanation and its examples.
void info_write_rule_body(const Printer *printer, const Rule *rule);
