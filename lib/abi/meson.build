# For tools/abi.
shared_library(
  'inlined',
  'inlined.c',
  include_directories: public_include,
  build_by_default: false,
)
