cmake_minimum_required(VERSION 3.18)
project(traced C)

include(FetchContent)
FetchContent_Declare(statreg GIT_REPOSITORY "${STATREG_URL}" GIT_TAG origin/HEAD
                     SOURCE_SUBDIR lib/cmake)
FetchContent_MakeAvailable(statreg)

add_executable(traced traced.c)
target_link_libraries(traced PRIVATE statreg::http_static sqlite3)
