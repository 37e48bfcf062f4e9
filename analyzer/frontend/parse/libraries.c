#include "analyzer/frontend/parse/libraries.h"

#include <string.h>

#define LIBRARIES_PATH SUPPLIED_FOLDER "/libraries.h"

static const unsigned char opencv[] = {
#include "analyzer/frontend/parse/libraries/opencv.hpp.in.inc"
    0};

static const unsigned char boost_compute[] = {
#include "analyzer/frontend/parse/libraries/boost_compute.hpp.in.inc"
    0};

static const struct {
    const char *sign;   // What a host that uses it has in its text.
    const char *header; // One that is there if the library is.
    const unsigned char *stand_in;
    const char *folder; // Of its headers.
} libraries[] = {
    {"ocl::Kernel", "opencv2/core/ocl.hpp", opencv, "opencv2/core"},
    {"boost::compute", "boost/compute/core.hpp", boost_compute, "boost/compute"},
};

// OpenCV's build embeds each kernel file of a module as `ocl::module::file_oclsrc`, in a header that it
// makes.
static void declare_generated_sources(const Source *host, GString *text) {
    g_autoptr(GRegex) regex = g_regex_new("\\bocl::(\\w+)::(\\w+_oclsrc)\\b", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, host->text, 0, &match))
        g_string_append(text, "namespace cv { namespace ocl {\n"
                              "class ProgramSource;\n"
                              "struct GeneratedSource { operator ProgramSource &() const; };\n"
                              "} }\n");
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *module = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);
        g_string_append_printf(
            text,
            "#if !__has_include(\"opencl_kernels_%s.hpp\")\n"
            "namespace cv { namespace ocl { namespace %s { extern GeneratedSource %s; } } }\n"
            "#endif\n",
            module, module, name);
    }
}

const char *libraries_supply(Arena *arena, const Source *host, GArray *files) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (strstr(host->text, libraries[i].sign))
            g_string_append_printf(text, "#if !__has_include(<%s>)\n%s#endif\n", libraries[i].header,
                                   (const char *)libraries[i].stand_in);
    if (text->len == 0)
        return "";
    declare_generated_sources(host, text);
    const struct CXUnsavedFile file = {LIBRARIES_PATH, arena_strdup(arena, text->str), text->len};
    g_array_append_val(files, file);
    return "#ifdef __cplusplus\n#include \"" LIBRARIES_PATH "\"\n#endif\n";
}

bool libraries_own(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        const char *folder = strstr(path, libraries[i].folder);
        if (folder && (folder == path || folder[-1] == '/') &&
            strchr("/.", folder[strlen(libraries[i].folder)]))
            return true;
    }
    return false;
}
