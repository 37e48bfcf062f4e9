#include "analyzer/host/interp/library_model.h"

#include "analyzer/host/interp/c/libc.h"
#include "analyzer/host/interp/frameworks/helpers.h"

static const LibraryModel *const library_models[] = {
    &python_model, &wrappers_model, &opencl_model, &cxx_model, &libc_model, &hash_tables_model, &sdk_model,
};

bool library_model_call(Machine *machine, const Function *function, const Call *call, Value *result) {
    for (size_t i = 0; i < G_N_ELEMENTS(library_models); i++)
        if (library_models[i]->call(machine, function, call, result))
            return true;
    return false;
}

bool library_model_leads_to_api(const Function *function) {
    for (size_t i = 0; i < G_N_ELEMENTS(library_models); i++)
        if (library_models[i]->leads_to_api && library_models[i]->leads_to_api(function))
            return true;
    return helper_leads_to_api(function);
}
