# Puts the OpenCL C that every instrumented program starts with into clcheck, as `instrument_runtime`.
file(GLOB runtime_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/runtime/*.h)
file(GLOB runtime_code CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/runtime/*.cl)
list(APPEND runtime_files ${runtime_code}) # Each uses only those whose names sort before its own.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${runtime_files})

set(runtime_bytes "")
foreach(file IN LISTS runtime_files)
  file(READ ${file} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND runtime_bytes "${bytes}\n")
endforeach()
file(CONFIGURE OUTPUT instrument_runtime.c CONTENT "const char instrument_runtime[] = {\n${runtime_bytes}0};\n")
target_sources(clcheck_lib PRIVATE ${PROJECT_BINARY_DIR}/instrument_runtime.c)
