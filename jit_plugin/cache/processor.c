/*
 * Kernels are compiled for a level of the architecture, not for this exact processor: a cache stays
 * valid when a virtual machine moves, and nothing that kernels use is lost.  LLVM may use any
 * feature of the level, and a hypervisor may hide any one, so each is tested.  A missing one need
 * not even trap: without LZCNT, that instruction runs as another, and gives a wrong answer.
 */
#include "processor.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <stdbool.h>
#include <stddef.h>

/* The bits of XCR0 which say that the system saves the SSE and AVX registers. */
#define SAVED_REGISTERS 0x6

static bool
has_features(unsigned leaf, unsigned in_ebx, unsigned in_ecx)
{
	unsigned eax, ebx, ecx, edx;

	return __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx) && (ebx & in_ebx) == in_ebx &&
		   (ecx & in_ecx) == in_ecx;
}

/* The instruction exists only with OSXSAVE. */
static bool
system_saves_avx(void)
{
	unsigned low, high;

	__asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
	return (low & SAVED_REGISTERS) == SAVED_REGISTERS;
}

static bool
is_level_3(void)
{
	unsigned level_2 = bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B;
	unsigned level_3 = bit_AVX | bit_F16C | bit_FMA | bit_MOVBE | bit_XSAVE | bit_OSXSAVE;

	return has_features(1, 0, level_2 | level_3) &&
		   has_features(7, bit_AVX2 | bit_BMI | bit_BMI2, 0) &&
		   has_features(0x80000001, 0, bit_LAHF_LM | bit_LZCNT) && system_saves_avx();
}

/* It is asked once, since a virtual machine traps each cpuid. */
const char *
processor_level(void)
{
	static const char *level;

	if (level == NULL)
		level = is_level_3() ? "x86-64-v3" : "x86-64";
	return level;
}

#else

const char *
processor_level(void)
{
	return "generic";
}

#endif
