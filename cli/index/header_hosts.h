// cli/index/header_hosts.h: headers that hold host code, such as a single-header library or a header-only
// class.
#pragma once

#include "cli/index/index.h"

// FILE_C or FILE_CXX if the header's own code calls OpenCL; else FILE_HEADER.
FileKind header_host_kind(const char *path);
// Of IndexedFile: the nearest sources that include it, at any depth. The caller frees the array.
GPtrArray *header_includers(Index *index, const IndexedFile *header);
// Makes a host of each such header that is named, or that no source includes. Drops the other headers that
// were only found in a folder.
void header_hosts_choose(Indexes *indexes, GPtrArray *inputs);
