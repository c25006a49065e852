/*
 * Sends a COPY TO STDOUT to a file instead.  The server keeps the file of a COPY TO to itself, so
 * this is how its header and trailer and our rows reach one stream.  Only one redirection can be
 * active.
 */
#ifndef SPECJIT_COPY_FILE_H
#define SPECJIT_COPY_FILE_H

#include "postgres.h"

/* The file is opened when the stream starts, after the server's checks.  The caller checks the
 * role. */
extern void copy_file_begin(const char *path);

/* Also after an error. */
extern void copy_file_end(void);

/* A row, to the file if there is one and otherwise to the client. */
extern void copy_send_row(const char *data, size_t length);

#endif
