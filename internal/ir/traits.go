package ir

import "math"

// This file is the one list of what is true of each operation. Passes ask for a
// trait rather than naming operations, and each trait grants a liberty or states
// a duty. So a new operation needs only its row: without Pure it is neither moved
// nor shared, and with Reads, Writes and Effect no access to memory passes it.

// Traits are what passes need to know about an operation.
type Traits uint16

const (
	// Pure operations depend on their operands alone, and may run anywhere.
	Pure Traits = 1 << iota
	// Leaf operations make a value out of nothing. A function has one of each: see Folder.
	Leaf
	// Evaluable operations are those that Evaluate knows.
	Evaluable
	Commutative
	Associative
	// Divides marks an operation that is pure but for needing a divisor other than zero.
	Divides

	Reads  // memory
	Writes // memory: any at all, unless it also has WritesInPlace
	// WritesInPlace operations write only at their first operand, and cannot stop the program.
	WritesInPlace
	// Effect marks an operation that must run even if nothing uses its value.
	Effect
	// Calls marks an operation that has a signature and an argument list.
	Calls

	// Free operations seldom become a machine instruction.
	Free
	// Slow operations are worth a register to avoid.
	Slow

	onIntegerLanes
	onFloatLanes

	onLanes    = onIntegerLanes | onFloatLanes
	arithmetic = Pure | Evaluable
)

type opInfo struct {
	name   string
	args   uint8
	traits Traits
}

// opInfos has a row for every byte, so that looking one up needs no check.
var opInfos = [math.MaxUint8 + 1]opInfo{
	Nop:             {"nop", 0, 0},
	Param:           {"param", 0, 0},
	Const:           {"const", 0, Pure | Leaf | Free},
	SlotAddr:        {"slotaddr", 0, Pure | Leaf | Free},
	SymAddr:         {"symaddr", 0, Pure | Leaf | Free},
	ThreadAddr:      {"threadaddr", 0, Pure},
	Add:             {"add", 2, arithmetic | Commutative | Associative | onIntegerLanes},
	Sub:             {"sub", 2, arithmetic | onIntegerLanes},
	Mul:             {"mul", 2, arithmetic | Commutative | Slow | onIntegerLanes},
	SMulHigh:        {"smulhigh", 2, arithmetic | Commutative | onIntegerLanes},
	UMulHigh:        {"umulhigh", 2, arithmetic | Commutative | onIntegerLanes},
	SDiv:            {"sdiv", 2, Evaluable | Divides},
	UDiv:            {"udiv", 2, Evaluable | Divides},
	SRem:            {"srem", 2, Evaluable | Divides},
	URem:            {"urem", 2, Evaluable | Divides},
	And:             {"and", 2, arithmetic | Commutative | Associative | onLanes},
	Or:              {"or", 2, arithmetic | Commutative | Associative | onLanes},
	Xor:             {"xor", 2, arithmetic | Commutative | Associative | onLanes},
	Shl:             {"shl", 2, arithmetic | onIntegerLanes},
	UShr:            {"ushr", 2, arithmetic | onIntegerLanes},
	SShr:            {"sshr", 2, arithmetic | onIntegerLanes},
	RotL:            {"rotl", 2, arithmetic},
	RotR:            {"rotr", 2, arithmetic},
	Neg:             {"neg", 1, arithmetic},
	Not:             {"not", 1, arithmetic},
	LeadingZeros:    {"leadingzeros", 1, arithmetic},
	TrailingZeros:   {"trailingzeros", 1, arithmetic},
	PopCount:        {"popcount", 1, arithmetic},
	ByteSwap:        {"byteswap", 1, arithmetic},
	FAdd:            {"fadd", 2, arithmetic | Commutative | Slow | onFloatLanes},
	FSub:            {"fsub", 2, arithmetic | Slow | onFloatLanes},
	FMul:            {"fmul", 2, arithmetic | Commutative | Slow | onFloatLanes},
	FDiv:            {"fdiv", 2, arithmetic | Slow | onFloatLanes},
	FNeg:            {"fneg", 1, arithmetic | Slow},
	FAbs:            {"fabs", 1, arithmetic | Slow},
	FSqrt:           {"fsqrt", 1, arithmetic | Slow | onFloatLanes},
	Cmp:             {"cmp", 2, arithmetic},
	Select:          {"select", 3, Pure},
	SExt8:           {"sext8", 1, arithmetic},
	SExt16:          {"sext16", 1, arithmetic},
	ZExt8:           {"zext8", 1, arithmetic},
	ZExt16:          {"zext16", 1, arithmetic},
	SExt32:          {"sext32", 1, arithmetic},
	ZExt32:          {"zext32", 1, arithmetic | Free},
	Trunc:           {"trunc", 1, arithmetic | Free},
	IToF:            {"itof", 1, arithmetic | Slow},
	FToI:            {"ftoi", 1, arithmetic},
	Saturate:        {"saturate", 1, arithmetic},
	FExt:            {"fext", 1, arithmetic},
	FTrunc:          {"ftrunc", 1, arithmetic},
	Bitcast:         {"bitcast", 1, arithmetic},
	Load:            {"load", 1, Reads | onLanes},
	Store:           {"store", 2, Writes | Effect | WritesInPlace},
	Copy:            {"copy", 2, Reads | Writes | Effect | WritesInPlace},
	Zero:            {"zero", 1, Writes | Effect | WritesInPlace},
	Prefetch:        {"prefetch", 1, Effect},
	Check:           {"check", 2, Effect},
	Call:            {"call", 0, Reads | Writes | Effect | Calls},
	CallIndirect:    {"callindirect", 1, Reads | Writes | Effect | Calls},
	Result:          {"result", 1, Free},
	VaStart:         {"vastart", 1, Writes | Effect},
	Splat:           {"splat", 1, Pure | onLanes},
	FirstLane:       {"firstlane", 1, Pure},
	DropBytes:       {"dropbytes", 2, Pure | onLanes},
	ZipLow:          {"ziplow", 2, Pure | onIntegerLanes},
	ZipHigh:         {"ziphigh", 2, Pure | onIntegerLanes},
	Narrow:          {"narrow", 2, Pure | onIntegerLanes},
	LanesEq:         {"laneseq", 2, Pure | Commutative | onLanes},
	LanesLt:         {"laneslt", 2, Pure | onLanes},
	LanesLe:         {"lanesle", 2, Pure | onFloatLanes},
	JoinLow:         {"joinlow", 2, Pure | onIntegerLanes},
	JoinHigh:        {"joinhigh", 2, Pure | onIntegerLanes},
	PackSigned:      {"packsigned", 2, Pure | onIntegerLanes},
	PackUnsigned:    {"packunsigned", 2, Pure | onIntegerLanes},
	SumDistances:    {"sumdistances", 2, Pure | Commutative | onIntegerLanes},
	MulPairs:        {"mulpairs", 2, Pure | Commutative | onIntegerLanes},
	MulLow:          {"mullow", 2, Pure | Commutative | onIntegerLanes},
	Blend:           {"blend", 3, Pure | onIntegerLanes},
	Min:             {"min", 2, Pure | onLanes},
	Max:             {"max", 2, Pure | onLanes},
	UMin:            {"umin", 2, Pure | Commutative | onIntegerLanes},
	UMax:            {"umax", 2, Pure | Commutative | onIntegerLanes},
	ShlLanes:        {"shllanes", 2, Pure | onIntegerLanes},
	UShrLanes:       {"ushrlanes", 2, Pure | onIntegerLanes},
	SShrLanes:       {"sshrlanes", 2, Pure | onIntegerLanes},
	WordsToFloats:   {"wordstofloats", 1, Pure | onFloatLanes},
	FloatsToWords:   {"floatstowords", 1, Pure | onIntegerLanes},
	WordsToDoubles:  {"wordstodoubles", 1, Pure | onFloatLanes},
	DoublesToWords:  {"doublestowords", 1, Pure | onIntegerLanes},
	FloatsToDoubles: {"floatstodoubles", 1, Pure | onFloatLanes},
	DoublesToFloats: {"doublestofloats", 1, Pure | onFloatLanes},
	SaturateFloats:  {"saturatefloats", 1, Pure | onIntegerLanes},
	SaturateDoubles: {"saturatedoubles", 1, Pure | onIntegerLanes},
	EndWide:         {"endwide", 0, Effect},
}

func (op Op) String() string { return opInfos[op].name }

// NumArgs returns how many of an instruction's Args are values.
func (op Op) NumArgs() int { return int(opInfos[op].args) }

// Is reports whether op has any of the traits.
func (op Op) Is(traits Traits) bool { return opInfos[op].traits&traits != 0 }

// Makes reports whether op has a meaning with a result of the vector type t.
// Whether a machine has it is for its target to say.
func (op Op) Makes(t Type) bool {
	if t.Half() >= F32x4 {
		return op.Is(onFloatLanes)
	}
	return op.Is(onIntegerLanes)
}
