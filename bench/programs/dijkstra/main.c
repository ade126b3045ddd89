// Stresses a generic container in WW. Here the heap is written for its one type of item.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 20000, DEGREE = 6, SOURCES = 100 };

typedef struct {
	uint32_t to, cost;
} Hop;

typedef struct {
	Hop *items;
	size_t length, capacity;
} Heap;

static Hop edges[NODES][DEGREE];
static uint32_t distance[NODES];

static uint64_t seed = 1;

static uint32_t rnd(void) {
	seed = seed * 6364136223846793005u + 1442695040888963407u;
	return (uint32_t)(seed >> 32);
}

static void push(Heap *h, Hop item) {
	if (h->length == h->capacity) {
		h->capacity = 2 * h->capacity + 8;
		if (!(h->items = realloc(h->items, h->capacity * sizeof item)))
			abort();
	}
	size_t at = h->length++;
	for (; at > 0 && item.cost < h->items[(at - 1) / 2].cost; at = (at - 1) / 2)
		h->items[at] = h->items[(at - 1) / 2];
	h->items[at] = item;
}

static Hop pop(Heap *h) {
	Hop least = h->items[0], last = h->items[--h->length];
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < h->length; at = child) {
		if (child + 1 < h->length)
			child += h->items[child + 1].cost < h->items[child].cost;
		if (h->items[child].cost >= last.cost)
			break;
		h->items[at] = h->items[child];
	}
	h->items[at] = last;
	return least;
}

static void search(uint32_t source) {
	for (size_t i = 0; i < NODES; i++)
		distance[i] = UINT32_MAX;
	Heap queue = {0};
	distance[source] = 0;
	push(&queue, (Hop){source, 0});
	while (queue.length > 0) {
		Hop at = pop(&queue);
		if (at.cost > distance[at.to])
			continue;
		for (size_t j = 0; j < DEGREE; j++) {
			Hop edge = edges[at.to][j];
			uint32_t cost = at.cost + edge.cost;
			if (cost < distance[edge.to]) {
				distance[edge.to] = cost;
				push(&queue, (Hop){edge.to, cost});
			}
		}
	}
	free(queue.items);
}

int main(void) {
	for (size_t i = 0; i < NODES; i++) {
		for (size_t j = 0; j < DEGREE; j++) {
			edges[i][j].to = rnd() % NODES;
			edges[i][j].cost = 1 + rnd() % 1000;
		}
	}
	uint32_t sum = 0;
	for (uint32_t source = 0; source < SOURCES; source++) {
		search(source);
		for (size_t i = 0; i < NODES; i++)
			sum = sum * 31 + distance[i];
	}
	printf("checksum %" PRIu32 "\n", sum);
	return 0;
}
