/* The utility hook, which takes a COPY TO from the server when the library is preloaded. */
#ifndef SPECJIT_COPY_COMMAND_H
#define SPECJIT_COPY_COMMAND_H

#include "postgres.h"

#include "nodes/parsenodes.h"

extern void copy_command_install(void);

/* Why the server would run this COPY TO, as far as can be told without looking up a name; or NULL.
 */
extern const char *copy_command_obstacle(const CopyStmt *statement, bool minds_settings);

#endif
