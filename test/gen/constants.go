package gen

import (
	"math/big"
	"math/rand/v2"
)

// numConstants is how many expressions a program of the Constants family has.
const numConstants = 60

// Constants is the family of programs that print constant expressions, each
// worked out four ways: by the checker for a def and for a global, by the
// optimiser, and by the processor.
func Constants(seed uint64, cut func(part int) bool) (Program, int) {
	g := newGenerator(seed, 0, cut)
	g.isConstant = true
	var list []statement
	for range numConstants {
		list = append(list, g.fourWays()...)
	}
	p, _ := g.finish(braced(g.lines(list)), maxSteps)
	return p, g.parts
}

func (g *generator) fourWays() (list []statement) {
	t, seed := pick(g, g.numberType(), g.numberType(), g.numberType(), g.bool), g.Uint64()
	// spell makes the same expression each time, with each literal passed through a function.
	spell := func(function string) expr {
		outer := g.Rand
		defer func() { g.Rand = outer }()
		g.Rand = rand.New(rand.NewPCG(seed, 0))
		leaf := func(x expr) expr {
			if function != "" {
				x.code = postfixLevel.code("%s[%s](%s)", function, x.t, x)
			}
			return x
		}
		if t.kind == integerKind && g.oneIn(5) {
			x, _ := g.flexible(t, 3, leaf)
			return x
		}
		return g.constantTree(t, 1+g.IntN(4), leaf)
	}
	folded := spell("")
	var ways []expr
	for _, keyword := range []string{"def", "let"} {
		named := folded
		named.code = code{text: g.newName("c")}
		g.declare("%s %s: %s = %s;", keyword, named, t, folded)
		ways = append(ways, named)
	}
	for _, x := range append(ways, spell("same"), spell("hidden")) {
		list = append(list, g.optional(func() statement { return statement{expr: g.observe(x)} }))
	}
	return list
}

func (g *generator) constantTree(t *typ, depth int, leaf func(expr) expr) expr {
	if depth == 0 || t != g.bool && g.oneIn(6) {
		return leaf(g.constant(t))
	}
	return g.operation(t, func(t *typ) expr { return g.constantTree(t, depth-1, leaf) })
}

// flexible returns an expression of literals without suffixes, and its exact
// value. No step of it overflows t, since that would be an error.
func (g *generator) flexible(t *typ, depth int, leaf func(expr) expr) (expr, *big.Int) {
	exactly := func(x expr) *big.Int {
		n, _ := new(big.Int).SetString(t.decimal(x.eval(nil)), 10)
		return n
	}
	if depth == 0 {
		x := plainLiteral(t, g.integerBits())
		return leaf(x), exactly(x)
	}
	x, a := g.flexible(t, depth-1, leaf)
	y, b := g.flexible(t, g.IntN(depth), leaf)
	n := new(big.Int)
	operators := map[string]func(a, b *big.Int) *big.Int{"+": n.Add, "-": n.Sub, "*": n.Mul, "/": n.Quo, "%": n.Rem, "&": n.And, "|": n.Or, "^": n.Xor}
	op := pick(g, "+", "-", "*", "/", "%", "&", "|", "^")
	if b.Sign() == 0 && (op == "/" || op == "%") {
		return x, a
	}
	if z := binary(x, op, y); operators[op](a, b).Cmp(exactly(z)) == 0 {
		return z, n
	}
	return x, a
}
