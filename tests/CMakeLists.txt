find_package(GTest REQUIRED)

foreach(topic core lockfree kernel net collectives queueing)
  file(GLOB sources CONFIGURE_DEPENDS ${topic}/*_test.cpp)
  add_executable(test_${topic} ${sources})
  target_include_directories(test_${topic} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(test_${topic} PRIVATE tickwise::${topic} GTest::gtest_main)
  # The libraries under test keep the flags that users get. The tests compile faster with less.
  target_compile_options(test_${topic} PRIVATE -O1)
  tickwise_configure(test_${topic})
  add_test(NAME ${topic} COMMAND test_${topic} --gtest_brief=1)
  set_tests_properties(${topic} PROPERTIES TIMEOUT 600)
endforeach()
