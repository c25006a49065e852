/*
 * Whether the cache's directories can be trusted, and making ones that can.  Nothing here raises an
 * error: causes are returned as text, in the current memory context.
 */
#ifndef SPECJIT_DIRECTORY_H
#define SPECJIT_DIRECTORY_H

#include "postgres.h"

#include <sys/stat.h>

/* Is it the server's user's, and can nobody else write to it? */
extern bool file_is_private(const struct stat *status);

/*
 * May code be loaded from the cache?  If not, *cause is NULL when directory_prepare() can put that
 * right.
 */
extern bool directory_is_trusted(char **cause);

/*
 * Makes sure that there are private directories to compile into.  False with *cause NULL means that
 * it should be asked again later.
 */
extern bool directory_prepare(char **cause);

#endif
