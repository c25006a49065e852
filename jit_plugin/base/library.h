/* Where this library's file is, and whether the process already has another copy of it. */
#ifndef SPECJIT_LIBRARY_H
#define SPECJIT_LIBRARY_H

#include "postgres.h"

/* Called once, on loading.  False if this is a second copy, which must then set nothing up. */
extern bool library_init(void);

/* In a second copy, the first one's exported function of this name; otherwise NULL. */
extern void *library_delegate(const char *function);

/* The path of a program that is installed with the library.  No setting can name another. */
extern char *library_program(const char *program);

#endif
