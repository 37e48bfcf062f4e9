// analyzer/builds/unknowns.h: what is not known of a build that a host gives in part.
#pragma once

// A list of unknowns names the macros whose values are not known, and may also hold these. It ends with NULL.
#define UNKNOWN_ANYTHING "*"     // Any option at all.
#define UNKNOWN_FOLDER "-I"      // A folder of headers.
#define UNKNOWN_TEXT "$"         // Each of these in the source stands for text that is not known.
#define UNKNOWN_PRELUDE "+"      // Text in front of the source, which may define macros, types and functions.
#define UNKNOWN_EDITS "~"        // Changes to the source, which may mend any error.
#define UNKNOWN_DEVICE "-device" // The macros that a device's compiler defines.
