	.text
	.globl byte_after_four, pair_after_five, hidden_pointer, nine_floats, stack_misalignment, call_back

# rax = the decimal number whose digits are rdi, rsi, rdx, rcx and r8.
five_digits:
	imulq $10, %rdi, %rax
	addq %rsi, %rax
	imulq $10, %rax, %rax
	addq %rdx, %rax
	imulq $10, %rax, %rax
	addq %rcx, %rax
	imulq $10, %rax, %rax
	addq %r8, %rax
	ret

# The one-byte struct takes r8, which leaves r9 for f.
byte_after_four:
	movzbl %r8b, %r8d
	call five_digits
	imulq $10, %rax, %rax
	addq %r9, %rax
	imulq $10, %rax, %rax
	addq 8(%rsp), %rax
	ret

# One register is too few for the pair: it goes on the stack whole, and h takes r9.
pair_after_five:
	call five_digits
	imulq $10, %rax, %rax
	addq 8(%rsp), %rax
	imulq $10, %rax, %rax
	addq 16(%rsp), %rax
	imulq $10, %rax, %rax
	addq %r9, %rax
	ret

# The result's address takes rdi, which pushes f onto the stack.
hidden_pointer:
	movq %rsi, (%rdi)
	movq %r9, 8(%rdi)
	movq 8(%rsp), %rax
	movq %rax, 16(%rdi)
	movq %rdi, %rax
	ret

# a + h + i + n: the ninth float is on the stack, and n is still the first integer.
nine_floats:
	addsd %xmm7, %xmm0
	addsd 8(%rsp), %xmm0
	cvtsi2sdq %rdi, %xmm1
	addsd %xmm1, %xmm0
	ret

stack_misalignment:
	leaq 8(%rsp), %rax
	andl $15, %eax
	ret

one_to_six:
	movl $1, %edi
	movl $2, %esi
	movl $3, %edx
	movl $4, %ecx
	movl $5, %r8d
	movl $6, %r9d
	ret

call_back:
	pushq %rbx
	pushq %r12
	pushq %r15
	subq $48, %rsp
	movq $-1, %rbx
	movq $-2, %r12
	movq $-3, %r15

	movq $7, (%rsp)
	call one_to_six
	orq $-256, %r8		# the rest of a struct's register is garbage
	call ww_byte_after_four

	movq $7, (%rsp)
	movq $8, 8(%rsp)
	call one_to_six
	call ww_pair_after_five

	movq $7, (%rsp)
	call one_to_six
	leaq 16(%rsp), %rdi
	call ww_hidden_pointer
	leaq 16(%rsp), %rdi
	cmpq %rdi, %rax
	jne .Lreturn
	cmpq $2, (%rax)
	jne .Lreturn
	cmpq $6, 8(%rax)
	jne .Lreturn
	cmpq $7, 16(%rax)
	jne .Lreturn

	cmpq $-1, %rbx
	jne .Lreturn
	cmpq $-2, %r12
	jne .Lreturn
	cmpq $-3, %r15
.Lreturn:
	sete %al
	addq $48, %rsp
	popq %r15
	popq %r12
	popq %rbx
	ret
