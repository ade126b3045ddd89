	.data
	.globl primes
	.balign 2
primes:
	.short 2, 3, 5
