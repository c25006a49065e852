/* The parts of specjit-supervise.  A function that returns false has called fail(). */
#ifndef SPECJIT_SUPERVISOR_H
#define SPECJIT_SUPERVISOR_H

#include <sys/types.h>

#include "jit_plugin/cache/format.h"

/* Records why there is no kernel. */
extern bool fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Runs a program to its end.  Sets *stopped if the server's shutdown or a signal cut it short. */
extern bool run_compiler(char *const *arguments, pid_t postmaster, long timeout_ms, bool *stopped);

/* Adds the key, from standard input, and the trailer to an object, and moves it into the cache. */
extern bool publish_entry(const char *object, const char *name, bool is_quick);

extern void publish_failure(const char *name, const char *cause);

/*
 * Removes what other builds left, and then the least recently used entries other than "name".
 * Returns how many of those it removed.
 */
extern int trim_cache(const char *name, long long most_bytes);

/* Removes the directories that backends found others could write to. */
extern void remove_caches_set_aside(void);

#endif
