/* The utility hook, which takes a COPY TO from the server when the library is preloaded. */
#ifndef SPECJIT_COPY_COMMAND_H
#define SPECJIT_COPY_COMMAND_H

extern void copy_command_install(void);

#endif
