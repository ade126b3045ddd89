// Stresses structs of four f32 that are passed by value: swings particles on springs.
#include <stdio.h>
#include <stdlib.h>

typedef struct { float x, y, z, w; } vec;
typedef struct { vec at, speed; } particle;

static vec add(vec a, vec b) { return (vec){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }

static vec scale(vec a, float k) { return (vec){a.x * k, a.y * k, a.z * k, a.w * k}; }

int main(void) {
	size_t n = 1000;
	particle *particles = calloc(n, sizeof *particles);
	for (size_t i = 0; i < n; i++) particles[i].speed = (vec){i % 9, 2, 3, 1};
	for (int step = 0; step < 300000; step++) {
		for (particle *p = particles; p < particles + n; p++) {
			p->speed = add(p->speed, scale(p->at, -0.001f));
			p->at = add(p->at, scale(p->speed, 0.01f));
		}
	}
	vec last = particles[998].at;
	printf("%.3f %.3f %.3f %.3f\n", last.x, last.y, last.z, last.w);
	free(particles);
}
