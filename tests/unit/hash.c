/* The hash that names kernels and checks their files. */
#include "unit.h"

void
test_hash(void)
{
	unsigned char data[300] = {0};
	SpecHash empty = spec_hash("", 0);
	SpecHash whole = spec_hash(data, sizeof(data));

	/* XXH3-128 of nothing: there is no seed, so every process agrees. */
	CHECK(empty.high == 0x99aa06d3014798d8 && empty.low == 0x6001c324468d497f);

	for (size_t i = 0; i < sizeof(data); i++)
	{
		SpecHash damaged;

		CHECK(spec_hash(data, i).low != whole.low);
		data[i] = 1U << i % 8;
		damaged = spec_hash(data, sizeof(data));
		data[i] = 0;
		CHECK(damaged.low != whole.low && damaged.high != whole.high);
	}
}
