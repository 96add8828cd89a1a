cmake_minimum_required(VERSION 3.13)
project(user ${LANGUAGE})

find_package(statreg ${WANTED} REQUIRED COMPONENTS ${ADD_ONS} OPTIONAL_COMPONENTS absent)
# A project's parts may each ask.
find_package(statreg REQUIRED COMPONENTS ${ADD_ONS})
message(STATUS "statreg ${statreg_VERSION}, absent: ${statreg_absent_FOUND}")

set(CMAKE_CXX_STANDARD 17)
set_source_files_properties(program.c PROPERTIES LANGUAGE ${LANGUAGE})

foreach(part statreg ${ADD_ONS})
  add_executable(${part}-shared program.c)
  add_executable(${part}-static program.c)
  target_link_libraries(${part}-shared statreg::${part})
  target_link_libraries(${part}-static statreg::${part}_static)
  set_target_properties(${part}-shared ${part}-static PROPERTIES COMPILE_DEFINITIONS WITH_${part})
endforeach()
