/*
 * MD5, as RFC 1321 defines it.  For a short string, most of the server's time goes to setting up
 * its cryptographic library.  That may refuse MD5, so the server takes the first string, and long
 * ones.
 */
#include "ir_templates/values/slice.h"

#include "utils/builtins.h"

#define BLOCK_BYTES 64

/* From this length on, the server's setting up is a small part of its time. */
#define LONG_STRING 1024

static inline void
mix_block(uint32 *state, const char *block)
{
	static const uint32 sines[] = {
		0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
		0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
		0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
		0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
		0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
		0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
		0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
		0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
		0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
		0xeb86d391};
	static const int rotations[4][4] = {
		{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
	uint32 a = state[0];
	uint32 b = state[1];
	uint32 c = state[2];
	uint32 d = state[3];

#pragma GCC unroll 64
	for (int step = 0; step < 64; step++)
	{
		const uint32 mixes[] = {d ^ (b & (c ^ d)), (d & b) + (~d & c), b ^ (c ^ d), c ^ (b | ~d)};
		const int places[] = {step, 5 * step + 1, 3 * step + 5, 7 * step};
		int rotation = rotations[step / 16][step % 4];
		uint32 sum;

		memcpy(&sum, block + sizeof(sum) * (places[step / 16] % 16), sizeof(sum));
		sum = sum + a + sines[step] + mixes[step / 16];
		a = d;
		d = c;
		c = b;
		b += sum << rotation | sum >> (32 - rotation);
	}
	state[0] += a;
	state[1] += b;
	state[2] += c;
	state[3] += d;
}

void
specjit_md5(Digest *digest, Bytes bytes)
{
	uint32 state[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
	size_t whole = bytes.length / BLOCK_BYTES * BLOCK_BYTES;
	size_t padded = (bytes.length + sizeof(uint64)) / BLOCK_BYTES * BLOCK_BYTES + BLOCK_BYTES;
	uint64 bits = 8 * bytes.length;
	char tail[2 * BLOCK_BYTES] = {0};

	if (unlikely(digest->calls++ == 0 || bytes.length >= LONG_STRING))
	{
		memcpy(digest->hex,
			   slice_of(DirectFunctionCall1(md5_text, specjit_text_datum(bytes))).bytes.data,
			   sizeof(digest->hex));
		return;
	}
	memcpy(tail, bytes.data + whole, bytes.length - whole);
	tail[bytes.length - whole] = (char) 0x80;
	memcpy(tail + (padded - whole - sizeof(bits)), &bits, sizeof(bits));
	for (size_t at = 0; at < padded; at += BLOCK_BYTES)
		mix_block(state, at < whole ? bytes.data + at : tail + (at - whole));
	(void) hex_encode((const char *) state, sizeof(state), digest->hex);
}
