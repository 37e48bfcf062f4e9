// Which of the user's functions a library's template calls: a functor's `operator()`, or a constructor.
// libclang lists no instantiations, so the library's own bodies are searched, breadth first, for the one that
// overload resolution chose.
#include "analyzer/frontend/cxx/cxx.h"

// `emplace_back` reaches a lambda's body through the `std::function` that it makes within 60.
enum { MAX_SEARCHED_FUNCTIONS = 128 };

typedef struct {
    Lowerer *lowerer;
    GArray *queue;    // Of CXCursor: the library's functions that have been met.
    GArray *owners;   // Of CXCursor: the classes whose `operator()` is wanted.
    const Type *made; // The class whose constructor is wanted, or NULL.
    CXCursor found;
} CallbackSearch;

static bool holds_cursor(const GArray *cursors, CXCursor cursor) {
    for (unsigned i = 0; i < cursors->len; i++)
        if (clang_equalCursors(g_array_index(cursors, CXCursor, i), cursor))
            return true;
    return false;
}

static bool is_wanted(const CallbackSearch *search, CXCursor function) {
    const CXCursor owner = clang_getCursorSemanticParent(function);
    if (!search->made)
        return cursor_is_call_operator(function) &&
               holds_cursor(search->owners, clang_getCanonicalCursor(owner));
    return function.kind == CXCursor_Constructor && !cursor_copies_or_moves(function) &&
           !clang_CXXMethod_isDefaulted(function) &&
           type_equal(lower_type(search->lowerer, clang_getCursorType(owner)), search->made);
}

static enum CXChildVisitResult visit_use(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data) {
    CallbackSearch *search = data;
    const bool may_name_function = cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_DeclRefExpr;
    const CXCursor function = may_name_function ? clang_getCursorReferenced(cursor) : clang_getNullCursor();
    if (!cursor_is_function(function))
        return CXChildVisit_Recurse;
    if (name_loc(search->lowerer, function).source) {
        if (!is_wanted(search, function))
            return CXChildVisit_Recurse;
        search->found = function;
        return CXChildVisit_Break;
    }
    const CXCursor definition = clang_getCursorDefinition(function);
    if (!clang_Cursor_isNull(definition) && search->queue->len < MAX_SEARCHED_FUNCTIONS &&
        !holds_cursor(search->queue, definition))
        g_array_append_val(search->queue, definition);
    return CXChildVisit_Recurse;
}

// The user's class that `function` constructs from its arguments, or NULL.
static const Type *class_made_by(const Function *function) {
    static const char *const makers[] = {"std::make_unique", "std::make_shared", NULL};
    const Type *holder = g_strv_contains(makers, function->name) ? function->result
                         : g_str_equal(function->name, "std::vector::emplace_back")
                             ? function->variables[0]->type->element
                             : NULL;
    const Type *made =
        holder && holder->record && holder->record->argument_count > 0 ? holder->record->arguments[0] : NULL;
    return made && made->record && made->record->loc.source ? made : NULL;
}

const Function *cxx_find_callback(Lowerer *lowerer, CXCursor declaration, const Function *function) {
    static const char *const callers[] = {"std::function::function",
                                          "std::function::operator=",
                                          "std::vector::emplace_back",
                                          "std::invoke",
                                          "std::apply",
                                          "std::for_each",
                                          NULL};
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(CXCursor));
    g_autoptr(GArray) owners = g_array_new(false, false, sizeof(CXCursor));
    CallbackSearch search = {lowerer, queue, owners, class_made_by(function), clang_getNullCursor()};
    for (int i = 0; g_strv_contains(callers, function->name) && i < clang_Cursor_getNumArguments(declaration);
         i++) {
        const CXType type = clang_getCanonicalType(
            clang_getNonReferenceType(clang_getCursorType(clang_Cursor_getArgument(declaration, i))));
        const CXCursor owner = clang_getCanonicalCursor(clang_getTypeDeclaration(type));
        if (cursor_is_class(owner) && name_loc(lowerer, owner).source)
            g_array_append_val(owners, owner);
    }
    if (search.made || owners->len > 0)
        g_array_append_val(queue, declaration);
    for (unsigned i = 0; i < queue->len && clang_Cursor_isNull(search.found); i++)
        clang_visitChildren(g_array_index(queue, CXCursor, i), visit_use, &search);
    return clang_Cursor_isNull(search.found) ? NULL : reach_function(lowerer, search.found);
}
