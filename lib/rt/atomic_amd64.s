# A stack of blocks, linked through their first words, that any thread may push
# on and one thread empties.

	.text

# atomic_push(top, block)
	.globl rt.atomic_push
	.type rt.atomic_push, @function
rt.atomic_push:
	movq (%rdi), %rax
.Lpush_again:
	movq %rax, (%rsi)
	lock cmpxchgq %rsi, (%rdi)
	jne .Lpush_again
	ret
	.size rt.atomic_push, .-rt.atomic_push

# atomic_take(top) gives the whole stack and leaves it empty.
	.globl rt.atomic_take
	.type rt.atomic_take, @function
rt.atomic_take:
	xorl %eax, %eax
	xchgq %rax, (%rdi)
	ret
	.size rt.atomic_take, .-rt.atomic_take
