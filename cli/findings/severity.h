// cli/findings/severity.h: the severities that a config gives to rules and groups.
#pragma once

#include "cli/config/settings.h"

// The finding takes the severity that the config of its file gives its rule, or else its group.
// A note of a rule that is otherwise more severe is only a doubt, and so stays a note.
void severity_configure(Finding *finding, Settings *settings);
// The same for all but those of `not-checked`, whose severity a baseline may have lowered since it was set.
void severity_configure_all(Report *report, Settings *settings);
