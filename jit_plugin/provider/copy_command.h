/*
 * COPY TO, when the library is preloaded.  The server runs "COPY table TO" without the executor,
 * where no hook sees its rows, so it is given the equivalent "COPY (SELECT ...) TO" instead.  Every
 * check, and every other extension's hook, still runs.
 */
#ifndef SPECJIT_COPY_COMMAND_H
#define SPECJIT_COPY_COMMAND_H

#include "jit_plugin/compat/compat.h"

extern void copy_command_install(void);

/* For ExecutorRun: the receiver to use, which is the query's own unless it is such a COPY's. */
extern DestReceiver *copy_command_receiver(QueryDesc *query);

#endif
