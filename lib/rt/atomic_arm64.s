// A stack of blocks, linked through their first words, that any thread may push
// on and one thread empties; and a lock for short stretches of code.

	.text

// atomic_push(top, block). The link is written outside the exclusive pair, which
// a store between them could make fail for ever.
	.globl rt.atomic_push
	.type rt.atomic_push, %function
rt.atomic_push:
	ldr x2, [x0]
.Lpush_link:
	mov x3, x2
	str x3, [x1]
.Lpush_again:
	ldaxr x2, [x0]
	cmp x2, x3
	b.ne .Lpush_link
	stlxr w4, x1, [x0]
	cbnz w4, .Lpush_again
	ret
	.size rt.atomic_push, .-rt.atomic_push

// atomic_take(top) gives the whole stack and leaves it empty.
	.globl rt.atomic_take
	.type rt.atomic_take, %function
rt.atomic_take:
.Ltake_again:
	ldaxr x1, [x0]
	stlxr w2, xzr, [x0]
	cbnz w2, .Ltake_again
	mov x0, x1
	ret
	.size rt.atomic_take, .-rt.atomic_take

// atomic_install(slot, pointer) fills the slot if it is null, and reports whether it was.
	.globl rt.atomic_install
	.type rt.atomic_install, %function
rt.atomic_install:
.Linstall_again:
	ldaxr x2, [x0]
	cbnz x2, .Linstall_answer
	stlxr w3, x1, [x0]
	cbnz w3, .Linstall_again
.Linstall_answer:
	cmp x2, #0
	cset w0, eq
	ret
	.size rt.atomic_install, .-rt.atomic_install

// try_lock(word) sets the word to 1, and reports whether it was 0.
	.globl rt.try_lock
	.type rt.try_lock, %function
rt.try_lock:
	mov w1, #1
.Llock_again:
	ldaxr w2, [x0]
	stlxr w3, w1, [x0]
	cbnz w3, .Llock_again
	eor w0, w2, #1
	ret
	.size rt.try_lock, .-rt.try_lock

	.globl rt.unlock
	.type rt.unlock, %function
rt.unlock:
	stlr wzr, [x0]
	ret
	.size rt.unlock, .-rt.unlock

	.globl rt.fence
	.type rt.fence, %function
rt.fence:
	dmb ish
	ret
	.size rt.fence, .-rt.fence
