# A project of its own, built against an installed Tilework: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=…
cmake_minimum_required(VERSION 3.22)
project(tilework_examples LANGUAGES CXX)

find_package(tilework REQUIRED)
add_executable(beam beam.cpp)
target_link_libraries(beam PRIVATE tilework::tilework)
