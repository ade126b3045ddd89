package check

// A declaration's nodes are consecutive, so what is found about them goes in two slices,
// indexed from its first node. They are made on first entry, and again for each instance.
// Lowering reads them through Body's methods, each of which is for certain kinds of node.

import (
	"runtime"

	"ww/internal/diag"
	"ww/internal/reuse"
	"ww/internal/syntax"
	"ww/internal/types"
)

// A Body holds what is known of the nodes of one top-level declaration, or of
// one instance of it.
type Body struct {
	// File is an extract, with nodes of its own, if the declaration has a static for.
	File *syntax.File

	c     *checker
	file  *fileScope
	decl  syntax.Node
	first syntax.Node
	facts []fact
	flags []factFlags

	instance *instance // nil unless the declaration is generic
}

// A fact is about one node. Its data is what the node's flags say. Without flags, it is
// the offset of a selected or initialised field, the target of a jump, the pliancy of an
// operator that is yet to be checked, or for a static for's Bindings its place in checker.rounds.
type fact struct {
	data      uint64
	typ       types.ID
	converted types.ID
}

type factFlags uint8

const (
	// isScalar marks a constant number, bool or null, whose bits are the data.
	isScalar factFlags = 1 << iota
	// isString marks a constant string, whose index in checker.strings is the data.
	isString
	// isComposite marks any other constant.
	isComposite
	// hasObject marks a node that names or declares the object whose ID is the data.
	hasObject
	// isKnown marks a value that holds an address or is reached through one, and has an image.
	isKnown

	isConstant = isScalar | isString | isComposite
)

// Storage is the memory for the facts of one check at a time. The zero value is ready.
type Storage struct {
	facts reuse.Arena[fact]
	flags reuse.Arena[factFlags]
}

// An instance binds a generic declaration's type parameters.
type instance struct {
	template *Object
	args     []*types.Type
	// The instance was first asked for at this place, in this other instance.
	at     diag.Span
	parent *instance
	depth  int
}

func (c *checker) newBody(file *fileScope, decl int) *Body {
	f := file.File
	if f.Has(f.Decls[decl], syntax.Unrolls) {
		f, decl = f.Extract(decl), 0
	}
	first, last := f.DeclNodes(decl)
	return &Body{File: f, c: c, file: file, decl: last, first: first}
}

// instantiated returns a Body for an instance of the same declaration.
func (b *Body) instantiated(in *instance) *Body {
	f := b.File
	if f.Has(b.decl, syntax.Unrolls) {
		f = f.Extract(0)
	}
	return &Body{File: f, c: b.c, file: b.file, decl: b.decl, first: b.first, instance: in}
}

// copied returns a copy of n that has facts of its own. No fact may be held across the call.
func (b *Body) copied(n syntax.Node) syntax.Node {
	n = b.File.Copy(n)
	more := b.File.NumNodes() - int(b.first) - len(b.facts)
	b.facts, b.flags = append(b.facts, make([]fact, more)...), append(b.flags, make([]factFlags, more)...)
	return n
}

// allocate makes the tables, which a declaration that is only named does not need.
func (b *Body) allocate() {
	if b.facts == nil {
		n, storage := int(b.decl-b.first+1), b.c.config.Storage
		b.facts, b.flags = reuse.Zeroed(storage.facts.Take(n), n), reuse.Zeroed(storage.flags.Take(n), n)
	}
}

// Prefetch brings the declaration's nodes and facts into the processor's cache, ahead of a walk.
func (b *Body) Prefetch() {
	const factsInLine = 4
	b.File.Prefetch(b.first, b.decl)
	for i := 0; i < len(b.facts); i += factsInLine {
		runtime.KeepAlive(b.facts[i].typ)
	}
}

func (b *Body) fact(n syntax.Node) *fact { return &b.facts[n-b.first] }

func (b *Body) is(n syntax.Node, flags factFlags) bool { return b.flags[n-b.first]&flags != 0 }

func (b *Body) set(n syntax.Node, flags factFlags, data uint64) {
	b.flags[n-b.first], b.facts[n-b.first].data = flags, data
}

// TypeOf returns the type of an expression, or the type that n denotes.
func (b *Body) TypeOf(n syntax.Node) *types.Type { return b.c.u.ByID(b.fact(n).typ) }

// Converted returns the type to which the value of n is converted, or nil.
func (b *Body) Converted(n syntax.Node) *types.Type { return b.c.u.ByID(b.fact(n).converted) }

// FinalType returns the type of n after any conversion.
func (b *Body) FinalType(n syntax.Node) *types.Type {
	if t := b.Converted(n); t != nil {
		return t
	}
	return b.TypeOf(n)
}

// Scalar returns the bits of n, if it is a constant scalar.
func (b *Body) Scalar(n syntax.Node) (bits uint64, ok bool) { return b.fact(n).data, b.is(n, isScalar) }

// String returns the value of n, if it is a constant string.
func (b *Body) String(n syntax.Node) (value string, ok bool) {
	if !b.is(n, isString) {
		return "", false
	}
	return b.c.strings[b.fact(n).data], true
}

// IsConstant reports whether n is a constant, before any conversion.
func (b *Body) IsConstant(n syntax.Node) bool { return b.is(n, isConstant) }

// Image returns the bytes of a constant, before any conversion.
func (b *Body) Image(n syntax.Node) *Image {
	defer b.c.leave(b.c.enter(b))
	return b.c.unconvertedImage(n)
}

// Object returns what n names or declares, or nil. It is nil too for the name
// of a constant scalar or string.
func (b *Body) Object(n syntax.Node) *Object {
	if !b.is(n, hasObject) {
		return nil
	}
	return b.c.objects[b.fact(n).data]
}

// Offset returns where the field of a Selector or FieldInit is in its struct.
func (b *Body) Offset(n syntax.Node) uint32 {
	if b.File.Kind(n) == syntax.Selector {
		_, n = b.File.Operands(n)
	}
	return uint32(b.fact(n).data)
}

// Target returns the block, loop, switch or match that a Jump leaves.
func (b *Body) Target(jump syntax.Node) syntax.Node { return syntax.Node(b.fact(jump).data) }

// Index returns the subject of an Index that has a value in its brackets, and that value.
func (b *Body) Index(n syntax.Node) (subject, index syntax.Node) {
	subject, items := b.File.Applied(n)
	return subject, b.AsValue(items[0])
}

// AsValue returns the reading of n as a value, if it has two.
func (b *Body) AsValue(n syntax.Node) syntax.Node {
	if b.File.Kind(n) == syntax.Ambiguous {
		return b.File.Operand(n)
	}
	return n
}
