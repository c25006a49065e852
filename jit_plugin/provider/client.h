/* Writing a SELECT's rows to the client with COPY's encoders.  It needs no kernel. */
#ifndef SPECJIT_CLIENT_H
#define SPECJIT_CLIENT_H

#include "ir_templates/server/executor.h"

/* Calls "run", with a receiver of ours in front of the server's if the rows are for the client. */
extern void client_run(ExecutorRun_hook_type run, QueryDesc *query, ScanDirection direction,
					   uint64 count EXECUTOR_RUN_EXTRA_PARAMETER);

#endif
