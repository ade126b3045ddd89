// Stresses errors that pass up through many calls: evaluates nested sums, some of them faulty.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { FORMULAS = 2000, ROUNDS = 200 };

typedef struct {
	enum { OK, UNEXPECTED, BY_ZERO } status;
	uint64_t value;
} Result;

typedef struct {
	uint8_t *text;
	size_t at;
} Parser;

static uint8_t *text;
static size_t length, capacity;

static uint64_t seed = 1;

static uint32_t rnd(void) {
	seed = seed * 6364136223846793005u + 1442695040888963407u;
	return (uint32_t)(seed >> 32);
}

static void push(uint8_t c) {
	if (length == capacity && !(text = realloc(text, capacity = 2 * capacity + 8)))
		abort();
	text[length++] = c;
}

static void write_formula(int depth) {
	if (depth == 0 || rnd() % 8 == 0) {
		push(rnd() % 150 == 0 ? 63 : 49 + rnd() % 9);
		return;
	}
	push('(');
	write_formula(depth - 1);
	push("+++--**/"[rnd() % 8]);
	write_formula(depth / 2 + depth / 4);
	push(')');
}

static bool accept(Parser *p, uint8_t c) {
	if (p->text[p->at] != c)
		return false;
	p->at++;
	return true;
}

#define TRY(call) ({ Result r = call; if (r.status != OK) return r; r.value; })

static Result sum(Parser *p);

static Result factor(Parser *p) {
	if (accept(p, '(')) {
		uint64_t value = TRY(sum(p));
		if (!accept(p, ')'))
			return (Result){UNEXPECTED, p->at};
		return (Result){OK, value};
	}
	uint8_t c = p->text[p->at];
	if (c < '0' || c > '9')
		return (Result){UNEXPECTED, p->at};
	p->at++;
	return (Result){OK, c - '0'};
}

static Result product(Parser *p) {
	uint64_t value = TRY(factor(p));
	for (;;) {
		if (accept(p, '*')) {
			value *= TRY(factor(p));
		} else if (accept(p, '/')) {
			uint64_t divisor = TRY(factor(p));
			if (divisor == 0)
				return (Result){BY_ZERO, 0};
			value /= divisor;
		} else {
			return (Result){OK, value};
		}
	}
}

static Result sum(Parser *p) {
	uint64_t value = TRY(product(p));
	for (;;) {
		if (accept(p, '+'))
			value += TRY(product(p));
		else if (accept(p, '-'))
			value -= TRY(product(p));
		else
			return (Result){OK, value};
	}
}

int main(void) {
	size_t starts[FORMULAS];
	for (size_t i = 0; i < FORMULAS; i++) {
		starts[i] = length;
		write_formula(14);
		push(';');
	}
	uint64_t checksum = 0;
	int mistakes = 0, zeros = 0;
	for (int round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < FORMULAS; i++) {
			Result r = sum(&(Parser){text, starts[i]});
			switch (r.status) {
			case OK:
				checksum = checksum * 31 + r.value;
				break;
			case UNEXPECTED:
				checksum += r.value;
				mistakes++;
				break;
			case BY_ZERO:
				zeros++;
			}
		}
	}
	printf("mistakes %d zeros %d checksum %" PRIu64 "\n", mistakes, zeros, checksum);
	free(text);
	return 0;
}
