/* Logging why a query goes without a kernel.  That is never an error, nor sent to the client. */
#ifndef SPECJIT_FAILURES_H
#define SPECJIT_FAILURES_H

/* Does nothing if the same cause was the last one logged, lately. */
extern void report_failure(const char *cause);

/* Lets the next failure be logged, whatever the last was. */
extern void forget_reported_failure(void);

#endif
