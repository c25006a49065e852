# Run with cmake -P. Removes FILES, under $DESTDIR if that is set, unless the script PRERM objects.
if("$ENV{DESTDIR}" STREQUAL "")
  list(GET FILES 0 library)
  execute_process(COMMAND dpkg-query --search ${library}
    OUTPUT_VARIABLE owner ERROR_QUIET RESULT_VARIABLE unowned)
  if(NOT unowned)
    string(REGEX MATCH "^[^:]+" owner "${owner}")
    message(FATAL_ERROR "${library} belongs to a package. Run:\n  apt-get remove ${owner}")
  endif()
  # Debian's rpm owns nothing, and would make a database in the home directory if it were asked.
  if(NOT EXISTS /etc/debian_version)
    execute_process(COMMAND rpm --query --queryformat %{NAME} --file ${library}
      OUTPUT_VARIABLE owner ERROR_QUIET RESULT_VARIABLE unowned)
    if(NOT unowned)
      message(FATAL_ERROR "${library} belongs to a package. Run:\n  dnf remove ${owner}")
    endif()
  endif()
  execute_process(COMMAND ${PRERM} remove RESULT_VARIABLE refused)
  if(refused)
    message(FATAL_ERROR "Nothing was removed.")
  endif()
endif()

foreach(file IN LISTS FILES)
  set(file "$ENV{DESTDIR}${file}")
  if(EXISTS "${file}" OR IS_SYMLINK "${file}")
    message(STATUS "Removing: ${file}")
    # file(REMOVE) would not say that it had failed.
    execute_process(COMMAND rm -f "${file}" COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()
message(STATUS "A server that still preloads specjit will not start.")
