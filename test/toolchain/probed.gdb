# Prints one line for each probe that fires: its name and its arguments.
set debuginfod enabled off
set disable-randomization off
set breakpoint pending on

define print_arguments
  printf "fired $arg0 %s", (char *)$_probe_arg0
  set $i = 1
  while $i < $_probe_argc
    eval "printf \" %%ld\", $_probe_arg%d", $i
    set $i = $i + 1
  end
  printf "\n"
end

# By then the shared libraries are loaded.
tbreak main
run
set language c

break -probe-stap statreg:runs
commands
  print_arguments runs
  continue
end
break -probe-stap statreg:run_ns
commands
  print_arguments run_ns
  continue
end
break -probe-stap statreg:usdt_only
commands
  print_arguments usdt_only
  continue
end
break -probe-stap statreg:scope_begin
commands
  print_arguments scope_begin
  continue
end
break -probe-stap statreg:scope_end
commands
  print_arguments scope_end
  continue
end
break -probe-stap own:mark
commands
  printf "fired mark %d\n", $_probe_arg0
  continue
end
continue
