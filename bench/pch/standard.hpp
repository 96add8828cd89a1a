/* Precompiled: parsing these is most of the time that a small file takes to build. */
#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>
