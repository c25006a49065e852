/* EXPLAIN (ANALYZE, SPECJIT), and the same lines in auto_explain's plans. */
#ifndef SPECJIT_EXPLAIN_OPTION_H
#define SPECJIT_EXPLAIN_OPTION_H

#include "postgres.h"

extern void explain_option_install(void);

/* Might an instrumented plan that is about to run be printed with the option? */
extern bool explain_option_is_wanted(void);

#endif
