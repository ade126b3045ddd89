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

# atomic_install(slot, pointer) fills the slot if it is null, and reports whether it was.
	.globl rt.atomic_install
	.type rt.atomic_install, @function
rt.atomic_install:
	xorl %eax, %eax
	lock cmpxchgq %rsi, (%rdi)
	sete %al
	movzbl %al, %eax
	ret
	.size rt.atomic_install, .-rt.atomic_install

# try_lock(word) sets the word to 1, and reports whether it was 0.
	.globl rt.try_lock
	.type rt.try_lock, @function
rt.try_lock:
	movl $1, %eax
	xchgl %eax, (%rdi)
	xorl $1, %eax
	ret
	.size rt.try_lock, .-rt.try_lock

	.globl rt.unlock
	.type rt.unlock, @function
rt.unlock:
	movl $0, (%rdi)
	ret
	.size rt.unlock, .-rt.unlock

# fence has nothing to do: the processor keeps that order anyway.
	.globl rt.fence
	.type rt.fence, @function
rt.fence:
	ret
	.size rt.fence, .-rt.fence
