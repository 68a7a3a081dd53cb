add_executable(tilework_command info.cpp layout.cpp main.cpp profile.cpp progress.cpp report.cpp solve.cpp system.cpp trial.cpp)
target_link_libraries(tilework_command PRIVATE tilework deps::cli11 deps::fmt deps::json Threads::Threads)
set_target_properties(tilework_command PROPERTIES OUTPUT_NAME tilework)
install(TARGETS tilework_command)
