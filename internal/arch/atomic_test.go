package arch_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"ww/internal/ir/irgen"
)

// randomAtomics returns a module that does atomic operations on the low bits of one word,
// and its result: a hash of what they gave, and of the word.
func randomAtomics(seed uint64) (text string, hash uint64) {
	var body strings.Builder
	random, declared := rand.New(rand.NewPCG(seed, 0)), map[string]bool{}
	var word uint64
	for i := range 200 {
		bits := 8 << random.IntN(4)
		mask, typ, widen := ^uint64(0)>>(64-bits), "i32", "zext32 r%d"
		if bits == 64 {
			typ, widen = "i64", "add r%d, 0"
		}
		// A narrow operand has garbage above its own bits.
		x, old := random.Uint64()&(mask|math.MaxUint32), word&mask
		expected := x&^mask | old ^ uint64(random.IntN(2))
		operands, stored := fmt.Sprintf(", %#x:%s", x, typ), x
		op := []string{"load", "swap", "add", "compare_swap", "and", "or", "xor"}[random.IntN(7)]
		switch op {
		case "load":
			operands, stored = "", old
		case "add":
			stored = old + x
		case "compare_swap":
			operands = fmt.Sprintf(", %#x:%s", expected, typ) + operands
			if expected&mask != old {
				stored = old
			}
		case "and":
			stored = old & x
		case "or":
			stored = old | x
		case "xor":
			stored = old ^ x
		}
		word = word&^mask | stored&mask
		name := fmt.Sprintf("@ww.atomic_%s_%d", op, bits)
		if !declared[name] {
			text, declared[name] = text+"foreign func "+name+";", true
		}
		if op == "and" || op == "or" || op == "xor" {
			fmt.Fprintf(&body, "call %s(p%s); h%d = add h%d, 0;", name, operands, i+1, i)
			continue
		}
		fmt.Fprintf(&body, "r%[1]d = call %[2]s(p%[3]s) %[4]s; w%[1]d = %[5]s;", i, name, operands, typ, fmt.Sprintf(widen, i))
		fmt.Fprintf(&body, "m%[1]d = and w%[1]d, %#[2]x; k%[1]d = mul h%[1]d, 31; h%[3]d = add k%[1]d, m%[1]d;", i, mask, i+1)
		hash = 31*hash + old
	}
	text += "local variable @word size 8 align 8; func @main() i64 {; p = symaddr @word; h0 = load i64 p;" + body.String()
	return text + "last = load i64 p; all = add h200, last; return all; }", hash + word
}

func TestRandomAtomics(t *testing.T) {
	dir := t.TempDir()
	for seed := range seeds(3) {
		text, hash := randomAtomics(seed)
		requireOutcome(t, dir, seed, irgen.Outcome{Result: hash}, parse(t, text), levels()[0], arm64(t))
	}
}
