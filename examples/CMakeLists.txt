# A project of its own, built against an installed Tilework: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=…
cmake_minimum_required(VERSION 3.22)
project(tilework_examples LANGUAGES CXX)

find_package(tilework REQUIRED)
foreach(example beam sparse_from_triplets)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE tilework::tilework)
endforeach()
if(TARGET tilework::mpi)
  add_executable(heat_plate heat_plate.cpp)
  target_link_libraries(heat_plate PRIVATE tilework::mpi)
endif()
