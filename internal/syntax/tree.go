// Package syntax turns WW source into a tree.
//
// The tree of a file is one slice of small nodes without pointers. A node's
// children come before it, and the nodes of one top-level declaration are
// consecutive, so later stages keep their findings in slices indexed by node.
package syntax

import (
	"iter"
	"runtime"
	"slices"
	"strings"

	"ww/internal/diag"
	"ww/internal/source"
)

// A Node is an index into its file's tree.
type Node uint32

// None stands for a part that was left out.
const None Node = 0

// Kind is what a node is. The accessor named beside each gives its parts.
type Kind uint8

const (
	Bad Kind = iota // what did not parse

	Name       // NameID, Text
	IntLit     // Int; Op is the suffix's type
	FloatLit   // StringValue; Op is the suffix's type
	RuneLit    // Int
	StringLit  // StringValue
	Word       // Op: true, false, @undefined or the name of a built-in type
	ArrayLit   // List; Spreads if it ends in ...
	TupleLit   // List
	StructLit  // StructLit; Spreads or LeavesUndefined
	FieldInit  // Binding: a name, a type in an anonymous literal, and a value
	Paren      // Operand
	Unary      // Op, Operand
	Binary     // Op, Operands; Op is DotDot in the range of a loop
	Assignment // Operands; Op is Assign or the operator before the =
	Cast       // Operands: a value and a type; Op is Colon, As or Is
	Call       // Applied; Spreads if the last argument does
	Index      // Applied: one index, or type arguments
	Ambiguous  // Operands: one piece of text, read as a value and as a type
	Slice      // Slice
	Selector   // Operands: a value and a Name or IntLit
	Propagate  // Operand
	Unwrap     // Operand
	Builtin    // Op, List; Spreads, IsStatic
	Member     // Operand: the Name after the dot of .READ
	FuncLit    // Binding: no name, a FuncType and the body
	Present    // Operand: what is left of an orelse, as the arm that has a value

	Block      // List; a case's body is one too
	Labeled    // Operands: a Name and a Block, ForLoop, SwitchExpr or MatchExpr
	IfExpr     // If; IsStatic. The condition of an `if (let ...)` is a Binding.
	OrElse     // Operands: a Present and what stands in for it
	ForLoop    // For; IsStatic
	LoopHead   // see For
	SwitchExpr // Applied: the subject and the CaseClauses
	MatchExpr  // Applied: likewise
	CaseClause // Applied: the body, and the values or one Binding or nothing
	Jump       // Operands: a label and a value; Op is Return, Yield, Break or Continue
	DeferStmt  // Operand; Op is Defer or Errdefer
	Bindings   // List of Binding; Op is Let, Const or Def; IsStatic
	Binding    // Binding: a Name or Unpack, a type and a value
	Unpack     // List of Name

	PointerType // Operand; IsNullable
	ArrayType   // Operands: a length and the element; Op is Underscore or Star in place of a length
	SliceType   // Operand
	StructType  // List of Field; Op is Struct or Union; IsPacked
	Field       // Binding: a name unless embedded, a type, and the StringLit of its @key
	TupleType   // List
	TaggedType  // List of types and SpreadTypes
	SpreadType  // Operand
	EnumType    // Applied: the storage type and a Binding for each member
	FuncType    // Applied: the result and the Params; Spreads if C-variadic
	Param       // Binding: a name, a type and a default; Spreads if variadic
	ErrorType   // Operand

	Declaration // Applied: a FuncDecl, Bindings, TypeDecls, static assert or nothing, and the Attributes; IsExported, Unrolls
	Attribute   // Operands: a Name and a StringLit; HasParens
	FuncDecl    // Binding: a Name or Generic, a FuncType and the body
	TypeDecls   // List of Binding: a Name or Generic, and a type
	Generic     // Applied: a Name and the Names of its type parameters
)

// Flags are the details of a node that are only present or absent.
type Flags uint8

const (
	Spreads Flags = 1 << iota
	LeavesUndefined
	IsStatic
	IsNullable
	IsPacked
	IsExported
	HasParens
	// Unrolls marks a declaration that has a static for.
	Unrolls
)

// A node's operands a, b and c are nodes, except that b and c bound a range of
// File.lists where the kind has a list, and a and b hold a leaf's value.
type node struct {
	kind       Kind
	op         Token
	flags      Flags
	start, end source.Offset
	a, b, c    Node
}

func (k Kind) isLeaf() bool { return k <= Word }

func (k Kind) hasList() bool {
	switch k {
	case ArrayLit, TupleLit, StructLit, Call, Index, Builtin, Block, SwitchExpr, MatchExpr, CaseClause,
		Bindings, Unpack, StructType, TupleType, TaggedType, EnumType, FuncType, Declaration, TypeDecls, Generic:
		return true
	}
	return false
}

// A Comment is a // comment, without its newline.
type Comment struct{ Start, End source.Offset }

// An ImportDecl is one import of a file.
type ImportDecl struct {
	Path string // as written, such as encoding.utf8
	Name string // that it binds
	// Span is that of the path, and Whole runs from the keyword to the semicolon.
	Span, Whole diag.Span
}

// An Embed is one @embed of a file.
type Embed struct {
	Path string // as written
	Span diag.Span
}

// IsRenamed reports whether the import binds a name other than its path's last element.
func (d ImportDecl) IsRenamed() bool { return d.Name != d.Path[strings.LastIndexByte(d.Path, '.')+1:] }

// A File is the tree of one source file. It is immutable, so workers may share it;
// Extract makes one that can grow.
type File struct {
	Src         *source.File
	Package     string
	PackageSpan diag.Span
	Imports     []ImportDecl
	Decls       []Node  // of kind Declaration
	Embeds      []Embed // in source order
	Comments    []Comment

	nodes   []node
	lists   []Node
	names   []string
	strings []string
}

// NumNodes returns one more than the largest Node.
func (f *File) NumNodes() int { return len(f.nodes) }

// NumNames returns one more than the largest NameID.
func (f *File) NumNames() int { return len(f.names) }

// Prefetch brings a run of nodes into the processor's cache. Reading them in order
// overlaps the misses, which a walk down the tree would wait for one by one.
func (f *File) Prefetch(first, last Node) {
	const nodesInLine = 2
	for n := first; n <= last; n += nodesInLine {
		runtime.KeepAlive(f.nodes[n].kind)
	}
}

// DeclNodes returns the first and last nodes of the declaration Decls[i].
func (f *File) DeclNodes(i int) (first, last Node) {
	if i == 0 {
		return 1, f.Decls[0]
	}
	return f.Decls[i-1] + 1, f.Decls[i]
}

// Kind returns what n is.
func (f *File) Kind(n Node) Kind { return f.nodes[n].kind }

// Op returns the operator or keyword of n.
func (f *File) Op(n Node) Token { return f.nodes[n].op }

// Has reports whether n has any of the flags.
func (f *File) Has(n Node, flags Flags) bool { return f.nodes[n].flags&flags != 0 }

// Start returns where the text of n starts.
func (f *File) Start(n Node) source.Offset { return f.nodes[n].start }

// End returns where the text of n ends.
func (f *File) End(n Node) source.Offset { return f.nodes[n].end }

// Span returns where n is.
func (f *File) Span(n Node) diag.Span {
	return diag.Span{File: f.Src, Start: f.Start(n), End: f.End(n)}
}

// Text returns the source of n.
func (f *File) Text(n Node) string { return f.Src.Text[f.Start(n):f.End(n)] }

// NameID returns the spelling of a Name.
func (f *File) NameID(n Node) NameID { return NameID(f.nodes[n].a) }

// Spelling returns the text of a name.
func (f *File) Spelling(id NameID) string { return f.names[id] }

// Int returns the value of an IntLit or RuneLit.
func (f *File) Int(n Node) uint64 { return uint64(f.nodes[n].a) | uint64(f.nodes[n].b)<<32 }

// StringValue returns the value of a StringLit, or a FloatLit's text without its suffix.
func (f *File) StringValue(n Node) string { return f.strings[f.nodes[n].a] }

// Operand returns the one part of n.
func (f *File) Operand(n Node) Node { return f.nodes[n].a }

// Operands returns the two parts of n.
func (f *File) Operands(n Node) (left, right Node) { return f.nodes[n].a, f.nodes[n].b }

// List returns the parts of a node that has any number of them.
func (f *File) List(n Node) []Node { return f.lists[f.nodes[n].b:f.nodes[n].c] }

// Applied returns the parts of a node that has one part and then a list.
func (f *File) Applied(n Node) (head Node, list []Node) { return f.nodes[n].a, f.List(n) }

func (f *File) three(n Node) (a, b, c Node) { return f.nodes[n].a, f.nodes[n].b, f.nodes[n].c }

// Binding returns the parts of a node of the form name: type = value.
func (f *File) Binding(n Node) (name, typ, value Node) { return f.three(n) }

// Slice returns the parts of subject[low..high].
func (f *File) Slice(n Node) (subject, low, high Node) { return f.three(n) }

// If returns the parts of an IfExpr.
func (f *File) If(n Node) (cond, then, otherwise Node) { return f.three(n) }

// StructLit returns the type of a literal, if it is named, and its FieldInits.
// A FieldInit without a name holds the literal of an embedded struct.
func (f *File) StructLit(n Node) (typ Node, fields []Node) { return f.Applied(n) }

// LoopForm is what drives a loop.
type LoopForm uint8

const (
	Conditional LoopForm = iota // for (cond; step)
	EachValue                   // for (let x .. items)
	EachPointer                 // for (let p &.. items)
	Iterator                    // for (let x => next())
	Counting                    // for (let i .. a..b)
)

// Loop holds the parts of a ForLoop. Other than in a Conditional one, Item is
// the Binding whose value is the subject, and Index is any Name before that.
type Loop struct {
	Form                             LoopForm
	Bindings, Cond, Step, Body, Else Node
	Index, Item                      Node
}

// For returns the parts of a ForLoop.
func (f *File) For(n Node) (l Loop) {
	var head Node
	head, l.Body, l.Else = f.three(n)
	l.Bindings, l.Cond, l.Step = f.three(head)
	if f.Op(head) == NoToken {
		return l
	}
	bindings := f.List(l.Bindings)
	l.Item = bindings[len(bindings)-1]
	if len(bindings) > 1 {
		l.Index = f.Operand(bindings[0])
	}
	switch _, _, subject := f.Binding(l.Item); {
	case f.Kind(subject) == Binary && f.Op(subject) == DotDot:
		l.Form = Counting
	case f.Op(head) == DotDot:
		l.Form = EachValue
	case f.Op(head) == Amp:
		l.Form = EachPointer
	default:
		l.Form = Iterator
	}
	return l
}

// DeclaredName splits what a FuncDecl or a type's Binding declares into its
// Name and its type parameters.
func (f *File) DeclaredName(n Node) (name Node, typeParams []Node) {
	name = f.nodes[n].a
	if f.Kind(name) == Generic {
		return f.Applied(name)
	}
	return name, nil
}

// Unparen returns what is inside any parentheses around n.
func (f *File) Unparen(n Node) Node {
	for f.Kind(n) == Paren {
		n = f.Operand(n)
	}
	return n
}

// Children yields the nodes directly below n.
func (f *File) Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		at := &f.nodes[n]
		if at.kind.isLeaf() {
			return
		}
		rest := []Node{at.b, at.c}
		if at.kind.hasList() {
			rest = f.List(n)
		}
		if at.a != None && !yield(at.a) {
			return
		}
		for _, child := range rest {
			if child != None && !yield(child) {
				return
			}
		}
	}
}

// Declared returns the FuncDecl or the Bindings that a Declaration holds.
func (f *File) Declared(decl Node) []Node {
	switch inner := f.Operand(decl); f.Kind(inner) {
	case FuncDecl:
		return []Node{inner}
	case Bindings, TypeDecls:
		return f.List(inner)
	}
	return nil
}

// IsRepeating reports whether n is an array literal that ends in ....
func (f *File) IsRepeating(n Node) bool { return f.Kind(n) == ArrayLit && f.Has(n, Spreads) }

// WithheldDirective starts a comment in an interface file that lists the
// names of the declarations left out of it.
const WithheldDirective = "//ww:private "

// Withholds reports whether the file is from an interface that leaves out the name.
func (f *File) Withholds(name string) bool {
	return slices.ContainsFunc(f.Comments, func(c Comment) bool {
		names, ok := strings.CutPrefix(f.Src.Text[c.Start:c.End], WithheldDirective)
		return ok && slices.Contains(strings.Fields(names), name)
	})
}

// HasArms reports whether n, in any parentheses, is a block, a choice, an orelse
// or a loop: an expression whose value may come from several places.
func (f *File) HasArms(n Node) bool {
	kind := f.Kind(f.Unparen(n))
	return kind >= Block && kind <= MatchExpr
}

// IsEmbed reports whether n is an @embed.
func (f *File) IsEmbed(n Node) bool { return f.Kind(n) == Builtin && f.Op(n) == AtEmbed }
