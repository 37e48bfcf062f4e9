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
target_link_libraries(logic_test PRIVATE ${Z3_LIBRARY})

add_subdirectory(fuzz)
foreach(name IN LISTS fuzz_targets)
  add_test(NAME ${name}_fuzz COMMAND ${name}_fuzz tests/fuzz/inputs/${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

find_package(OpenCL REQUIRED)
add_executable(example-sum ${PROJECT_SOURCE_DIR}/kernels/host/sum.c)
target_link_libraries(example-sum PRIVATE OpenCL::OpenCL)
# So that the benchmarks' hosts are linted like any other file.
add_library(bench-host OBJECT ${PROJECT_SOURCE_DIR}/bench/hosts/total.c ${PROJECT_SOURCE_DIR}/bench/hosts/launch_loop.c)

# Each is one pytest module. The system's Python comes first, since it is the one that has apt's pytest.
find_program(CLCHECK_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
if(CLCHECK_SANITIZE OR CLCHECK_COVERAGE)
  # Such a build is not packaged.
  list(FILTER e2e_tests EXCLUDE REGEX "/test_(install|integrations)\\.py$")
endif()
foreach(module IN LISTS e2e_tests)
  cmake_path(GET module STEM name)
  add_test(NAME ${name} COMMAND ${CLCHECK_PYTHON} -B -m pytest -q --tb=short -p no:cacheprovider ${module}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # These are the long ones. Started first, they leave the unit tests to keep every core busy to the end.
  set_tests_properties(${name} PROPERTIES COST 1)
endforeach()

set(environment CLCHECK_BINARY_DIR=${PROJECT_BINARY_DIR})
if(CLCHECK_SANITIZE)
  # The sanitizers' usual exit status, 1, would pass for "there are findings".
  # Its strstr reads the whole string each time, which makes a search through megabytes quadratic.
  list(APPEND environment
    ASAN_OPTIONS=exitcode=70:intercept_strstr=0
    UBSAN_OPTIONS=exitcode=70:print_stacktrace=1
    "LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp'"
    G_SLICE=always-malloc)
endif()
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 3600)
