package asm

// Op is a mnemonic.
type Op uint16

const (
	// Integer arithmetic.
	ADD Op = iota
	ADDS
	SUB
	SUBS
	CMN
	CMP
	NEG
	NEGS
	ADC
	ADCS
	SBC
	SBCS
	NGC
	NGCS
	MUL
	MNEG
	MADD
	MSUB
	SMULL
	UMULL
	SMADDL
	UMADDL
	SMSUBL
	UMSUBL
	SMNEGL
	UMNEGL
	SMULH
	UMULH
	SDIV
	UDIV

	// Moves and logic.
	MOV
	MOVZ
	MOVN
	MOVK
	ADR
	ADRP
	AND
	ORR
	EOR
	BIC
	ORN
	EON
	ANDS
	BICS
	TST
	MVN

	// Shifts and fields of bits.
	LSL
	LSR
	ASR
	ROR
	EXTR
	UBFM
	SBFM
	BFM
	UBFX
	SBFX
	BFXIL
	UBFIZ
	SBFIZ
	BFI
	SXTB
	SXTH
	SXTW
	UXTB
	UXTH
	UXTW
	CLZ
	CLS
	RBIT
	REV
	REV16
	REV32
	REV64

	// Choices.
	CSEL
	CSINC
	CSINV
	CSNEG
	CSET
	CSETM
	CINC
	CINV
	CNEG
	CCMP
	CCMN

	// Control. The condition of BCond is written as part of its name, as in b.eq.
	B
	BL
	BCond
	CBZ
	CBNZ
	TBZ
	TBNZ
	BR
	BLR
	RET

	// The system.
	SVC
	BRK
	UDF
	NOP
	YIELD
	HINT
	CLREX
	ISB
	DMB
	DSB
	MRS
	MSR

	// Loads and stores.
	LDR
	LDRB
	LDRH
	LDRSB
	LDRSH
	LDRSW
	STR
	STRB
	STRH
	LDUR
	LDURB
	LDURH
	LDURSB
	LDURSH
	LDURSW
	STUR
	STURB
	STURH
	LDP
	STP
	LD1
	ST1
	PRFM
	PRFUM

	// Ordered and exclusive accesses. Each is followed by its twins for a byte and for a half.
	LDAR
	LDARB
	LDARH
	STLR
	STLRB
	STLRH
	LDXR
	LDXRB
	LDXRH
	LDAXR
	LDAXRB
	LDAXRH
	STXR
	STXRB
	STXRH
	STLXR
	STLXRB
	STLXRH

	// Floats, alone and in lanes.
	FADD
	FSUB
	FMUL
	FDIV
	FMAX
	FMIN
	FMAXNM
	FMINNM
	FMADD
	FMSUB
	FMLA
	FMLS
	FADDP
	FABS
	FNEG
	FSQRT
	FRINTN
	FRINTP
	FRINTM
	FRINTZ
	FRINTA
	FMOV
	FCMP
	FCMPE
	FCCMP
	FCSEL
	FCVT
	FCVTL
	FCVTN
	SCVTF
	UCVTF
	FCVTZS
	FCVTZU
	FCMEQ
	FCMGE
	FCMGT

	// Integers in lanes. A name that ends in 2 is about the upper half of a register.
	MOVI
	MVNI
	DUP
	INS
	UMOV
	ABS
	CNT
	BSL
	BIT
	BIF
	MLA
	MLS
	SQADD
	UQADD
	SQSUB
	UQSUB
	UABD
	SMAX
	SMIN
	UMAX
	UMIN
	CMEQ
	CMGT
	CMGE
	CMLT
	CMLE
	CMHI
	CMHS
	CMTST
	SSHL
	USHL
	SHL
	SLI
	SSHR
	USHR
	USRA
	SRI
	ZIP1
	ZIP2
	UZP1
	UZP2
	TRN1
	TRN2
	EXT
	TBL
	ADDP
	UMAXP
	UMINP
	UADDLP
	UADALP
	ADDV
	UMAXV
	UMINV
	UADDLV
	SMULL2
	UMULL2
	SMLAL
	SMLAL2
	UMLAL
	UMLAL2
	UADDL
	UADDL2
	UADDW
	UADDW2
	SXTL
	SXTL2
	UXTL
	UXTL2
	SSHLL
	SSHLL2
	USHLL
	USHLL2
	XTN
	XTN2
	SQXTN
	SQXTN2
	UQXTN
	UQXTN2
	SQXTUN
	SQXTUN2
	SHRN
	SHRN2

	// The rest are extensions, which a processor may lack.
	PMULL
	PMULL2
	CRC32B
	CRC32H
	CRC32W
	CRC32X
	CRC32CB
	CRC32CH
	CRC32CW
	CRC32CX
	SHA256H
	SHA256H2
	SHA256SU0
	SHA256SU1

	numOps
)

func (op Op) String() string { return table[op].name }

// ForBytes returns the twin of an ordered or exclusive access that touches so many.
func (op Op) ForBytes(bytes int) Op {
	if bytes > 2 {
		return op
	}
	return op + Op(bytes)
}

func (op Op) isExtension() bool { return op >= PMULL }
