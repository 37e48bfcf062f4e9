cmake_minimum_required(VERSION 3.20)
project(clcheck VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()
option(CLCHECK_DEVELOPER "Treat warnings as errors, and build the tests" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wundef)
if(CLCHECK_DEVELOPER)
  add_compile_options(-Werror)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(CLCHECK_LLVM_DIR /usr/lib/llvm-19 CACHE PATH "The installation of LLVM whose libclang to use")
add_library(LibClang INTERFACE)
target_include_directories(LibClang SYSTEM INTERFACE ${CLCHECK_LLVM_DIR}/include)
target_link_libraries(LibClang INTERFACE ${CLCHECK_LLVM_DIR}/lib/libclang.so)
target_compile_definitions(LibClang INTERFACE CLCHECK_CLANG_RESOURCE_DIR="${CLCHECK_LLVM_DIR}/lib/clang/19")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS analyzer/*.c rules/*.c runner/*.c cli/*.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$|/runner/worker/")
add_library(clcheck_lib STATIC ${sources})
target_link_libraries(clcheck_lib PUBLIC PkgConfig::GLIB PkgConfig::JANSSON LibClang m)
