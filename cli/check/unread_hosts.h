// cli/check/unread_hosts.h: what a kernel's findings are worth where its hosts are known and were not read.
#pragma once

#include "analyzer/core/report.h"

// A host commonly passes the launch's size to a guard, and works one extent out from another. So a divergence
// that needs a chosen argument, and a race that needs two, become notes, and their kernel `unknown`.
void unread_hosts_discount(Report *report);
