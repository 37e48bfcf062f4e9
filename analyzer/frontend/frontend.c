#include "analyzer/frontend/frontend.h"

#include "analyzer/frontend/compile.h"
#include "analyzer/ir/launch_spec.h"

Unit *frontend_load(Arena *arena, const Source *source, Language language, const FrontendOptions *options,
                    GError **error) {
    Unit *unit = compile_unit(arena, source, language, options->flags, error);
    for (unsigned i = unit ? unit->kernels->len : 0; i-- > 0;) {
        Function *kernel = g_ptr_array_index(unit->kernels, i);
        kernel->spec = ARENA_NEW(arena, LaunchSpec);
        if (options->kernel && !g_str_equal(kernel->name, options->kernel))
            g_ptr_array_remove_index(unit->kernels, i);
    }
    return unit;
}
