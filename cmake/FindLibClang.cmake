# Finds libclang, and the resource folder that holds clang's own headers (opencl-c-base.h, stddef.h).
#
# Gives the target LibClang::LibClang, LibClang_VERSION (the major number) and LibClang_RESOURCE_DIR.
# Set LibClang_ROOT to the prefix of an LLVM installation to choose it.

# Distributions keep each version under its own prefix. The tested one comes first, then the newest.
file(GLOB _prefixes /usr/lib/llvm-[0-9]* /usr/lib64/llvm[0-9]* /usr/lib/llvm[0-9]* /usr/lib/llvm/[0-9]*)
list(SORT _prefixes COMPARE NATURAL ORDER DESCENDING)
find_path(LibClang_INCLUDE_DIR clang-c/Index.h HINTS /usr/lib/llvm-19 ${_prefixes} PATH_SUFFIXES include)

# The library and the resource folder must belong to the same installation as the header.
if(LibClang_INCLUDE_DIR)
  cmake_path(GET LibClang_INCLUDE_DIR PARENT_PATH _prefix)
  find_library(LibClang_LIBRARY clang PATHS ${_prefix} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
endif()

if(LibClang_LIBRARY)
  file(REAL_PATH ${LibClang_LIBRARY} _file)
  if(_file MATCHES "libclang(-|\\.so\\.)([0-9]+)[^/]*$")
    set(LibClang_VERSION ${CMAKE_MATCH_2})
  endif()
  find_path(LibClang_RESOURCE_DIR include/opencl-c-base.h
            PATHS ${_prefix}/lib/clang/${LibClang_VERSION} ${_prefix}/lib64/clang/${LibClang_VERSION}
                  /usr/lib/clang/${LibClang_VERSION}
            NO_DEFAULT_PATH)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibClang
  REQUIRED_VARS LibClang_LIBRARY LibClang_INCLUDE_DIR LibClang_RESOURCE_DIR
  VERSION_VAR LibClang_VERSION
  REASON_FAILURE_MESSAGE
    "Install libclang with its headers (Debian: libclang-19-dev), or set LibClang_ROOT to its prefix.")

if(LibClang_FOUND AND NOT TARGET LibClang::LibClang)
  add_library(LibClang::LibClang UNKNOWN IMPORTED)
  set_target_properties(LibClang::LibClang PROPERTIES
    IMPORTED_LOCATION ${LibClang_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${LibClang_INCLUDE_DIR})

  # The loader looks for each of LLVM's many symbols in every library that comes before it, so it goes first.
  if(NOT DEFINED LibClang_LLVM_LIBRARY)
    file(STRINGS ${LibClang_LIBRARY} _llvm_name REGEX "^libLLVM[-0-9]*\\.so[.0-9]*$" LIMIT_COUNT 1)
    if(_llvm_name)
      find_library(LibClang_LLVM_LIBRARY ${_llvm_name} HINTS ${_prefix}/lib ${_prefix}/lib64)
    endif()
  endif()
  if(LibClang_LLVM_LIBRARY)
    target_link_options(LibClang::LibClang INTERFACE
      "LINKER:--push-state,--no-as-needed,${LibClang_LIBRARY},${LibClang_LLVM_LIBRARY},--pop-state")
  endif()
elseif(NOT LibClang_FOUND)
  # Forget a version that was too old, so that the next run sees a newly installed one.
  unset(LibClang_INCLUDE_DIR CACHE)
  unset(LibClang_LIBRARY CACHE)
  unset(LibClang_RESOURCE_DIR CACHE)
endif()
