# Two C++17 simulators that use Tickwise as their network. Copy this folder to start your own.
cmake_minimum_required(VERSION 4.4)
project(embedding LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
if(NOT TARGET tickwise::driver)
  find_package(tickwise REQUIRED COMPONENTS driver)
endif()

add_executable(host_simulator host_simulator.cpp)
target_link_libraries(host_simulator PRIVATE tickwise::driver)

find_library(SYSTEMC systemc)
if(SYSTEMC)
  add_executable(systemc_host systemc_host.cpp)
  target_link_libraries(systemc_host PRIVATE tickwise::driver ${SYSTEMC})
else()
  message(STATUS "SystemC was not found (libsystemc-dev on Debian), so its example is left out")
endif()
