cmake_minimum_required(VERSION 3.13)
project(host C CXX)

find_package(stillframe 99 CONFIG QUIET)
if(stillframe_FOUND)
  message(FATAL_ERROR "The package claims a version that it is not")
endif()
find_package(stillframe 0.1 CONFIG REQUIRED)

add_executable(main main.c)
target_link_libraries(main PRIVATE stillframe::static)
add_executable(reader reader.cpp)
target_link_libraries(reader PRIVATE stillframe::stillframe)
