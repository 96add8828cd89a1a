# traced runs its input as SQL, and serves its stats on port 9464. It needs libsqlite3-dev. From the
# top of a clone of statreg:
#
#   cmake -S docs/examples/sqlite -B build-traced -DSTATREG_URL="file://$PWD" \
#       -DCMAKE_BUILD_TYPE=Release
#   cmake --build build-traced
#   yes 'SELECT length(randomblob(abs(random() % 9000000)));' |
#       STATREG_LIVE=$(mktemp -d) build-traced/traced &
#   statreg top $!
#
# In Prometheus, graph histogram_quantile(0.99, rate(sqlite_latency_seconds_bucket[1m])). SQLite
# gives whole milliseconds.

cmake_minimum_required(VERSION 3.18)
project(traced C)

include(FetchContent)
FetchContent_Declare(statreg GIT_REPOSITORY "${STATREG_URL}" GIT_TAG origin/HEAD
                     SOURCE_SUBDIR lib/cmake)
FetchContent_MakeAvailable(statreg)

add_executable(traced traced.c)
target_link_libraries(traced PRIVATE statreg::http_static sqlite3)
