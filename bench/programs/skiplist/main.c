// Stresses pointer chasing: adds and removes random keys in a skip list.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEVELS = 8, KEYS = 30000, STEPS = 2000000 };

typedef struct Node {
	uint32_t key;
	struct Node *next[LEVELS];
} Node;

static uint64_t seed = 1;

static uint32_t rnd(void) {
	seed = seed * 6364136223846793005u + 1442695040888963407u;
	return (uint32_t)(seed >> 32);
}

// toggle removes the key if it is there, and otherwise adds it.
static void toggle(Node *head, uint32_t key) {
	Node *before[LEVELS], *at = head;
	for (size_t level = LEVELS; level > 0; level--) {
		for (Node *n; (n = at->next[level - 1]) && n->key < key;)
			at = n;
		before[level - 1] = at;
	}
	Node *n = at->next[0];
	if (n && n->key == key) {
		for (size_t level = 0; level < LEVELS && before[level]->next[level] == n; level++)
			before[level]->next[level] = n->next[level];
		free(n);
		return;
	}
	if (!(n = malloc(sizeof *n)))
		abort();
	*n = (Node){.key = key};
	for (size_t level = 0; level < LEVELS; level++) {
		n->next[level] = before[level]->next[level];
		before[level]->next[level] = n;
		if (rnd() % 4 != 0)
			break;
	}
}

int main(void) {
	Node head = {0};
	for (int i = 0; i < STEPS; i++)
		toggle(&head, rnd() % KEYS);
	int count = 0;
	uint32_t sum = 0;
	for (Node *at = head.next[0]; at; count++) {
		Node *n = at;
		sum = sum * 31 + n->key;
		at = n->next[0];
		free(n);
	}
	printf("keys %d checksum %" PRIu32 "\n", count, sum);
	return 0;
}
