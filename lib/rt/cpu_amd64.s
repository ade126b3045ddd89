# The detect_cpu of cpu_amd64.ww. The levels are the psABI's 1, 2 and 3. The extras count
# only from level 2: 1 is carry-less multiplication, and 2 is SHA.
#
# It is in every program, so it is kept small; and a virtual machine takes
# microseconds over each cpuid, so it has three.

# Leaf 1, %ecx: SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT; then FMA, MOVBE, AVX, F16C.
	.set .LBASIC_2, (1<<0) + (1<<9) + (1<<13) + (1<<19) + (1<<20) + (1<<23)
	.set .LBASIC_3, (1<<12) + (1<<22) + (1<<28) + (1<<29)
	.set .LCLMUL_BIT, 1
	.set .LOSXSAVE_BIT, 27
# Leaf 0x80000001, %ecx.
	.set .LLAHF, 1<<0
	.set .LLZCNT, 1<<5
# Leaf 7, %ebx: BMI1, AVX2, BMI2.
	.set .LLATER_3, (1<<3) + (1<<5) + (1<<8)
	.set .LSHA_BIT, 29
# The registers that the kernel must keep for each thread.
	.set .LXMM_AND_YMM, 6

	.text
	.globl rt.detect_cpu
	.type rt.detect_cpu, @function
rt.detect_cpu:
	pushq %rbx
	movb $3, %r8b			# the limit
.Lnext_variable:			# from the last, so that the first of a name prevails
	subq $1, %rsi
	jb .Lask
	movq (%rdi,%rsi,8), %rdx
	movabsq $0x763d5550435757, %rax	# "WWCPU=v"
.Lnext_letter:
	cmpb (%rdx), %al
	jne .Lnext_variable
	incq %rdx
	shrq $8, %rax
	jne .Lnext_letter
	movb (%rdx), %al
	subb $0x31, %al			# "1"
	cmpb $2, %al
	ja .Lnext_variable
	cmpb $0, 1(%rdx)
	jne .Lnext_variable
	leal 1(%rax), %r8d
	jmp .Lnext_variable

.Lask:
	cmpb $2, %r8b
	jb .Ldone
	movl $0x80000001, %eax
	cpuid
	movl %ecx, %edi
	movl $1, %eax
	cpuid
	movl %ecx, %esi
	notl %ecx
	testl $.LBASIC_2, %ecx
	jne .Ldone
	testb $.LLAHF, %dil
	je .Ldone
	movb $2, rt.cpu_level(%rip)
	btl $.LCLMUL_BIT, %esi
	setc rt.cpu_extras(%rip)

	# XSAVE is described by leaf 13, so with it there is a leaf 7.
	btl $.LOSXSAVE_BIT, %esi
	jnc .Ldone
	movl $7, %eax
	xorl %ecx, %ecx
	cpuid
	btl $.LSHA_BIT, %ebx
	jnc .Llevel_3
	orb $2, rt.cpu_extras(%rip)
.Llevel_3:
	xorl %ecx, %ecx
	xgetbv
	notl %eax
	andl $.LXMM_AND_YMM, %eax	# it gathers what is lacking
	notl %esi
	andl $.LBASIC_3, %esi
	orl %esi, %eax
	notl %edi
	andl $.LLZCNT, %edi
	orl %edi, %eax
	notl %ebx
	andl $.LLATER_3, %ebx
	orl %ebx, %eax
	jne .Ldone
	movb %r8b, rt.cpu_level(%rip)
.Ldone:
	popq %rbx
	ret
	.size rt.detect_cpu, .-rt.detect_cpu
