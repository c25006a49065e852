/*
 * Encoding the rows of a COPY (query) TO STDOUT.  The server still checks everything, starts and
 * ends the stream, and sends the header and the first row; a receiver of ours takes the rest.
 */
#ifndef SPECJIT_COPY_H
#define SPECJIT_COPY_H

#include "execution.h"

/* Takes one whole row, as pq_putmessage would. */
typedef void (*RowSink)(const char *data, size_t length);

/* A receiver to run the query with in place of its own, or NULL if the options need the server's.
 */
extern DestReceiver *copy_receiver(Execution *execution, QueryDesc *query,
								   const CopyStmt *statement, RowSink sink);

#endif
