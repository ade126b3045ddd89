// Stresses text processing: splits text into words, capitalises sentences and refills the lines.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH = 1000000 };

typedef struct {
	uint8_t *data;
	size_t length, capacity;
} Text;

static uint64_t seed = 1;

static uint32_t rnd(void) {
	seed = seed * 6364136223846793005u + 1442695040888963407u;
	return (uint32_t)(seed >> 32);
}

static void append(Text *t, const uint8_t *bytes, size_t n) {
	if (t->length + n > t->capacity) {
		t->capacity = 2 * (t->length + n);
		if (!(t->data = realloc(t->data, t->capacity)))
			abort();
	}
	memcpy(t->data + t->length, bytes, n);
	t->length += n;
}

static void push(Text *t, uint8_t c) { append(t, &c, 1); }

static bool is_space(uint8_t c) { return c == ' ' || c == '\n' || c == '\t'; }

static bool next_word(Text *rest, Text *word) {
	size_t start = 0;
	while (start < rest->length && is_space(rest->data[start]))
		start++;
	if (start == rest->length)
		return false;
	size_t end = start;
	while (end < rest->length && !is_space(rest->data[end]))
		end++;
	*word = (Text){rest->data + start, end - start, 0};
	*rest = (Text){rest->data + end, rest->length - end, 0};
	return true;
}

static void wrap(Text *out, Text rest, size_t width) {
	size_t column = 0;
	bool opens = true;
	for (Text word; next_word(&rest, &word);) {
		if (column + word.length >= width) {
			push(out, '\n');
			column = 0;
		} else if (column > 0) {
			push(out, ' ');
			column++;
		}
		size_t start = out->length;
		append(out, word.data, word.length);
		if (opens && word.data[0] >= 'a' && word.data[0] <= 'z')
			out->data[start] -= 32;
		opens = word.data[word.length - 1] == '.';
		column += word.length;
	}
}

int main(void) {
	Text text = {0}, out = {0};
	while (text.length < LENGTH) {
		for (uint32_t n = 1 + rnd() % 9; n > 0; n--)
			push(&text, 97 + rnd() % 26);
		if (rnd() % 8 == 0)
			push(&text, '.');
		push(&text, rnd() % 10 == 0 ? 10 : 32);
	}
	size_t lines = 0;
	uint32_t sum = 0;
	for (size_t width = 20; width < 120; width++) {
		out.length = 0;
		wrap(&out, text, width);
		for (size_t i = 0; i < out.length; i++) {
			if (out.data[i] == '\n')
				lines++;
			sum = sum * 31 + out.data[i];
		}
	}
	printf("lines %zu checksum %" PRIu32 "\n", lines, sum);
	free(out.data);
	free(text.data);
	return 0;
}
