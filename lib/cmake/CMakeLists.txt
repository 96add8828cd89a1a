# Builds the libraries inside another CMake project, which names this folder as the SOURCE_SUBDIR of
# FetchContent. The targets are those of statreg-config.cmake, and only what is linked gets built.
# The version and the lists of sources are read from Meson's files.
#
# An add-on has targets only if its packages are found, and statreg::mpi needs a find_package(MPI)
# first. The other project's `install` leaves these libraries out, so the static ones are the
# simpler to ship. The command is not built.

cmake_minimum_required(VERSION 3.18...3.25)
project(statreg C)

get_filename_component(lib .. ABSOLUTE)
get_filename_component(top ../.. ABSOLUTE)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Sets `out` to the strings in the pattern's first match in the folder's meson.build.
function(_statreg_read out folder pattern)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/meson.build")
  file(READ "${folder}/meson.build" text)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "Nothing in ${folder}/meson.build matches ${pattern}")
  endif()
  string(REGEX MATCHALL "'[^']*'" strings "${CMAKE_MATCH_0}")
  string(REPLACE "'" "" strings "${strings}")
  set(${out} "${strings}" PARENT_SCOPE)
endfunction()

# Usage: _statreg_find(PREFIX [HEADERS NAME...] [LIBRARIES NAME...] [PROGRAMS NAME...])
# Sets PREFIX_folders, PREFIX_libraries, and PREFIX_missing to the names that it did not find.
function(_statreg_find prefix)
  cmake_parse_arguments(PARSE_ARGV 1 wanted "" "" "HEADERS;LIBRARIES;PROGRAMS")
  set(folders "")
  set(libraries "")
  set(missing "")
  foreach(name IN LISTS wanted_HEADERS wanted_LIBRARIES wanted_PROGRAMS)
    string(MAKE_C_IDENTIFIER "statreg_${name}" stem)
    if(name IN_LIST wanted_HEADERS)
      find_path(${stem}_FOLDER ${name})
      set(found "${${stem}_FOLDER}")
      list(APPEND folders "${found}")
    elseif(name IN_LIST wanted_LIBRARIES)
      find_library(${stem}_LIBRARY ${name})
      set(found "${${stem}_LIBRARY}")
      list(APPEND libraries "${found}")
      set(name lib${name})
    else()
      find_program(${stem}_PROGRAM ${name})
      set(found "${${stem}_PROGRAM}")
    endif()
    if(NOT found)
      list(APPEND missing ${name})
    endif()
  endforeach()
  list(JOIN missing ", " missing)
  foreach(result folders libraries missing)
    set(${prefix}_${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Defines statreg::PART and its static twin, from one compilation of the folders' sources.
function(_statreg_library part file_name)
  set(objects statreg_${part}_objects)
  add_library(${objects} OBJECT EXCLUDE_FROM_ALL)
  foreach(folder IN LISTS ARGN)
    _statreg_read(sources "${lib}/${folder}" "_sources \\+?= files\\([^)]*")
    list(TRANSFORM sources PREPEND "${lib}/${folder}/")
    target_sources(${objects} PRIVATE ${sources})
  endforeach()
  target_compile_definitions(${objects} PRIVATE _GNU_SOURCE)
  target_include_directories(${objects} SYSTEM PRIVATE ${${part}_folders})
  target_link_libraries(${objects} PRIVATE statreg_headers)

  add_library(${file_name} SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${objects}>)
  add_library(${file_name}_static STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${objects}>)
  set_target_properties(${file_name} PROPERTIES VERSION ${version} SOVERSION ${major})
  set_target_properties(${file_name}_static PROPERTIES OUTPUT_NAME ${file_name})
  target_link_options(${file_name} PRIVATE "LINKER:--version-script=${lib}/statreg.map")
  foreach(twin "" _static)
    add_library(statreg::${part}${twin} ALIAS ${file_name}${twin})
    target_link_libraries(${file_name}${twin}
      PUBLIC statreg_headers ${${part}_public}
      PRIVATE ${${part}_libraries} m ${CMAKE_DL_LIBS})
    if(NOT part STREQUAL "statreg")
      target_link_libraries(${file_name}${twin} PUBLIC statreg${twin})
    endif()
  endforeach()
endfunction()

# Compiles the add-on's Protocol Buffers messages into it.
function(_statreg_messages part stem)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${stem}.pb-c")
  add_custom_command(
    OUTPUT "${generated}.c" "${generated}.h"
    COMMAND "${statreg_protoc_c_PROGRAM}" "--proto_path=${lib}/${part}" --c_out=. ${stem}.proto
    DEPENDS "${lib}/${part}/${stem}.proto"
    VERBATIM)
  target_sources(statreg_${part}_objects PRIVATE "${generated}.c" "${generated}.h")
  target_include_directories(statreg_${part}_objects PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

_statreg_read(version "${top}" " version: '[^']*'")
string(REGEX MATCH "^[0-9]+" major ${version})
_statreg_read(rooms "${lib}" "\nrooms = [^]]*")
_statreg_read(add_ons "${lib}" "\nadd_ons = [^]]*")

find_package(Threads REQUIRED)
add_library(statreg_headers INTERFACE)
target_include_directories(statreg_headers SYSTEM INTERFACE "${top}/include")
target_link_libraries(statreg_headers INTERFACE Threads::Threads)

option(STATREG_PORTABLE "Use statreg's portable mode even where the tuned one applies" OFF)
if(STATREG_PORTABLE)
  target_compile_definitions(statreg_headers INTERFACE STATREG_PORTABLE)
endif()

_statreg_find(statreg HEADERS ck_hs.h xxhash.h LIBRARIES ck)
if(statreg_missing)
  message(FATAL_ERROR "statreg needs Concurrency Kit and xxHash's header (on Debian, libck-dev "
    "and libxxhash-dev). Not found: ${statreg_missing}")
endif()
_statreg_library(statreg statreg ${rooms})
target_include_directories(statreg_statreg_objects PRIVATE "${lib}")
target_compile_definitions(statreg_statreg_objects PRIVATE "STATREG_VERSION=\"${version}\"")
target_compile_options(statreg_statreg_objects PRIVATE "SHELL:-include base/one_file.h")
target_sources(statreg PRIVATE "${lib}/lane/shared/offset.c")
# Threads keep a destructor in this code until they exit, so it must never be unloaded.
target_link_options(statreg PRIVATE LINKER:-z,nodelete)
target_link_options(statreg_static INTERFACE LINKER:-z,nodelete)

_statreg_find(http HEADERS microhttpd.h protobuf-c/protobuf-c.h zlib.h
  LIBRARIES microhttpd protobuf-c z PROGRAMS protoc-c)
_statreg_find(load HEADERS yajl/yajl_parse.h LIBRARIES yajl)
_statreg_find(otlp HEADERS curl/curl.h protobuf-c/protobuf-c.h zlib.h
  LIBRARIES protobuf-c z PROGRAMS protoc-c)

# Looking for MPI is slow, and which one to use is the project's choice.
set(mpi_missing "find_package(MPI) before statreg")
if(MPI_FOUND)
  find_package(MPI QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    set(mpi_missing "")
    set(mpi_folders ${MPI_C_INCLUDE_DIRS})
    set(mpi_public MPI::MPI_C $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
  endif()
endif()

foreach(add_on IN LISTS add_ons)
  if(${add_on}_missing)
    message(STATUS "There is no statreg::${add_on}, which needs ${${add_on}_missing}")
  else()
    _statreg_library(${add_on} statreg-${add_on} ${add_on})
  endif()
endforeach()

if(TARGET statreg::http)
  _statreg_messages(http metrics)
endif()
if(TARGET statreg::otlp)
  _statreg_messages(otlp otlp)
endif()
if(TARGET statreg::load AND statreg_curl_curl_h_FOLDER)
  target_compile_definitions(statreg_load_objects PRIVATE SRG_HAS_CURL)
  target_include_directories(statreg_load_objects SYSTEM PRIVATE "${statreg_curl_curl_h_FOLDER}")
endif()
