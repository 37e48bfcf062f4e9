pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC clcheck_lib PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC CLCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               CLCHECK_BINARY_DIR="${PROJECT_BINARY_DIR}")

# Each is one cmocka program, run from the project's root.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
