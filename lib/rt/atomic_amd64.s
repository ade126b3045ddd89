# A stack of blocks, linked through their first words, that any thread may push
# on and one thread empties; and a lock for short stretches of code.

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

# lock(word) calls sched_yield until it can change the word from 0 to 1.
	.globl rt.lock
	.type rt.lock, @function
rt.lock:
	movl $1, %eax
	xchgl %eax, (%rdi)
	testl %eax, %eax
	jne .Lyield
	ret
.Lyield:
	movl $24, %eax
	syscall
	jmp rt.lock
	.size rt.lock, .-rt.lock

	.globl rt.unlock
	.type rt.unlock, @function
rt.unlock:
	movl $0, (%rdi)
	ret
	.size rt.unlock, .-rt.unlock
