/*
 * The server's pq_putmessage.  Its header includes that of the connection's
 * struct, which needs the headers of OpenSSL and Kerberos; we do not, so it is kept out.
 */
#ifndef SPECJIT_SERVER_CLIENT_H
#define SPECJIT_SERVER_CLIENT_H

#include "postgres.h"

#include "libpq/pqcomm.h"

#define LIBPQ_BE_H
typedef struct Port Port;
typedef struct ClientSocket ClientSocket;

#include "libpq/libpq.h"

#endif
