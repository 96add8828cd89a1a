# Adds a program for each of statreg's targets to the example, after its project().
find_package(MPI REQUIRED)
foreach(part statreg http load mpi otlp)
  add_executable(${part}-shared "${CMAKE_CURRENT_LIST_DIR}/../install/project/program.c")
  add_executable(${part}-static "${CMAKE_CURRENT_LIST_DIR}/../install/project/program.c")
  target_link_libraries(${part}-shared statreg::${part})
  target_link_libraries(${part}-static statreg::${part}_static)
  set_target_properties(${part}-shared ${part}-static PROPERTIES COMPILE_DEFINITIONS WITH_${part})
endforeach()
