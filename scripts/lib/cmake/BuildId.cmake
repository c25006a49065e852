# Run with cmake -P. Writes OUTPUT, which defines specjit_build_id from VERSION, SALT and FILES.
set(hashes "${SALT}")
foreach(file IN LISTS FILES)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 id "${hashes}")
string(SUBSTRING ${id} 0 16 id)
file(WRITE ${OUTPUT} "const char specjit_build_id[] = \"${VERSION}-${id}\";\n")
