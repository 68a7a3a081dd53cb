file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tilework_command ${sources})
# The work is the library's, so the command's own code is optimised only as far as is quick to compile.
target_compile_options(tilework_command PRIVATE $<IF:$<BOOL:${sanitizers}>,-O0,-O1>)
target_link_libraries(tilework_command PRIVATE tilework deps::cli11 deps::fmt deps::json Threads::Threads)
set_target_properties(tilework_command PROPERTIES OUTPUT_NAME tilework)
install(TARGETS tilework_command)
tilework_precompile(tilework_command <filesystem> <fmt/format.h>)
