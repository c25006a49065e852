/* Ties a library, a compiler and their kernels together. */
#ifndef SPECJIT_BUILD_ID_H
#define SPECJIT_BUILD_ID_H

#ifdef __cplusplus
extern "C"
{
#endif

	/*
	 * The release, and a hash of the sources and of the versions of the server's headers and LLVM.
	 */
	extern const char specjit_build_id[];

#ifdef __cplusplus
}
#endif

#endif
