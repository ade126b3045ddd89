// Stresses loops over whole arrays: blurs, blends and measures a grey picture.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 640, HEIGHT = 480 };

static void blur(uint8_t *to, const uint8_t *from, size_t n) {
	for (size_t i = WIDTH; i < n - WIDTH; i++) {
		uint32_t around = from[i - WIDTH] + from[i - 1] + from[i + 1] + from[i + WIDTH];
		to[i] = (around + 4 * from[i]) >> 3;
	}
}

static void blend(uint8_t *to, const uint8_t *from, size_t n, uint32_t weight) {
	for (size_t i = 0; i < n; i++) to[i] = (to[i] * (256 - weight) + from[i] * weight) >> 8;
}

static uint64_t brightness(const uint8_t *pixels, size_t n) {
	uint64_t sum = 0;
	for (size_t i = 0; i < n; i++) sum += pixels[i];
	return sum;
}

int main(void) {
	uint64_t seed = 1, checksum = 0;
	size_t n = WIDTH * HEIGHT;
	uint8_t *picture = calloc(n, 1), *blurred = calloc(n, 1);
	for (uint32_t frame = 0; frame < 1500; frame++) {
		for (int spark = 0; spark < 2000; spark++) {
			seed = seed * 6364136223846793005u + 1442695040888963407u;
			picture[(seed >> 33) % n] = 255;
		}
		blur(blurred, picture, n);
		blend(picture, blurred, n, 64 + frame % 128);
		checksum = checksum * 31 + brightness(picture, n);
	}
	printf("%" PRIu64 "\n", checksum);
	free(picture);
	free(blurred);
}
