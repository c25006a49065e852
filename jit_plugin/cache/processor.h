/* The processor that kernels are compiled for. */
#ifndef SPECJIT_PROCESSOR_H
#define SPECJIT_PROCESSOR_H

/* A name for specjit-compile's --cpu. */
extern const char *processor_level(void);

#endif
