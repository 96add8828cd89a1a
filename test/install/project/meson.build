# A subproject cannot choose its own c_std, so it must build under this one.
project('user', 'c', default_options: ['c_std=c11', 'buildtype=plain'])

foreach part : ['statreg'] + get_option('add_ons')
  foreach linkage, choice : {'shared': {}, 'static': {'static': true}}
    executable(
      part + '-' + linkage,
      'program.c',
      c_args: '-DWITH_' + part,
      dependencies: dependency(part == 'statreg' ? part : 'statreg-' + part, kwargs: choice),
    )
  endforeach
endforeach
