// Package types says what WW's types are: their identity, their layout, and
// which converts to which.
//
// A Universe makes each distinct type once, so == on pointers is identity.
// Named types are defined, and all types laid out, on first use: declarations
// may refer to each other in any order, and an importer pays only for what it
// mentions. A Universe belongs to one goroutine.
package types

import "slices"

// Kind is the sort of a type.
type Kind uint8

const (
	// Invalid is the type of what had an error. It converts to and from
	// everything, so that one mistake gives one diagnostic.
	Invalid Kind = iota

	I8
	I16
	I32
	I64
	Int
	U8
	U16
	U32
	U64
	Uint
	Size
	Uintptr
	F32
	F64
	Bool
	Rune
	Str
	Void
	Done
	Nomem
	Never
	Opaque
	Null
	Valist

	// The types of literals without a suffix, until their context decides.
	UntypedInt
	UntypedRune
	UntypedFloat

	numBasicKinds

	Pointer
	Array
	Unbounded // [*]T
	Slice
	Struct
	Union // C's
	Tuple
	Tagged
	Enum
	Func
	Error // !T
	Named
)

// ID is a type's index in its Universe. No type has the ID 0.
type ID uint32

// Variadic says how a function takes extra arguments.
type Variadic uint8

const (
	NotVariadic   Variadic = iota
	SliceVariadic          // as its last parameter, a slice
	CVariadic
)

// A Field is part of a struct, union or tuple.
type Field struct {
	// Name is "" for an embedded type or a tuple's element, and "_" for padding.
	Name string
	// Owner is the path of the one package that may name the field, if it is private.
	Owner string
	// Key, unless it is "", is what a static for calls the field.
	Key  string
	Type *Type
	// Offset is set once the type that holds the field has been laid out.
	Offset uint32
}

// A Type is read-only outside this package.
type Type struct {
	Kind     Kind
	Nullable bool     // Pointer
	Packed   bool     // Struct
	Variadic Variadic // Func
	ID       ID
	// Elem is the element of an array or slice, the target of a pointer, the
	// storage of an enum, the result of a function, or the T of !T.
	Elem   *Type
	Len    uint32  // Array
	Fields []Field // Struct, Union, Tuple
	// Members are a function's parameters, a named type's type arguments, or a
	// tagged union's members in the order of their tags.
	Members []*Type
	Decl    *Decl // Named, Enum

	under  *Type
	layout layout

	qualified                    string
	pointer, nullable, slice, as *Type // types made from this one; as is !T
	reach                        map[*Type]route
	nests, fallible              bool           // known once reach is
	subsets                      map[*Type]bool // whether each member of another union converts to this one
	fieldIndex                   map[string]int
}

// A Decl is the declaration of a named type.
type Decl struct {
	Path, Name string // Path is the package's
	Exported   bool
	// InMain says that the package is a program's main one.
	InMain bool
	// Define gives the type on the declaration's right side. It is called on
	// first use, and again, to report a cycle, if that needs the type itself.
	Define func() *Type

	definition *Type
}

// Definition returns the type that a Named or Error type is made from, and nil for others.
func (t *Type) Definition() *Type {
	switch t.Kind {
	case Error:
		return t.Elem
	case Named:
		if t.Decl.definition == nil {
			if definition := t.Decl.Define(); t.Decl.definition == nil {
				t.Decl.definition = definition
			}
		}
		return t.Decl.definition
	}
	return nil
}

// Under returns t without its names and error marks.
func (t *Type) Under() *Type {
	if t.under == nil {
		t.findUnder()
	}
	return t.under
}

// findUnder is apart so that Under can be inlined.
func (t *Type) findUnder() { t.under = t.Definition().Under() }

// Is reports whether t's underlying type is of the kind.
func (t *Type) Is(k Kind) bool { return t.Under().Kind == k }

// Storage returns t's underlying type, or for an enum that of its storage.
func (t *Type) Storage() *Type {
	t = t.Under()
	if t.Kind == Enum {
		return t.Elem.Under()
	}
	return t
}

// IsError reports whether t is marked as an error.
func (t *Type) IsError() bool {
	for t.Kind == Named {
		t = t.Definition()
	}
	return t.Kind == Error || t.Kind == Nomem
}

// HoldsError reports whether a value of t can be an error.
func (t *Type) HoldsError() bool {
	if t.IsError() {
		return true
	}
	if !t.Is(Tagged) {
		return false
	}
	t.routes()
	return t.Under().fallible
}

// IsInteger reports whether t is an integer type, or an enum stored as one.
func (t *Type) IsInteger() bool { k := t.Storage().Kind; return k >= I8 && k <= Uintptr }

// IsSigned reports whether t is a signed integer type, or an enum stored as one.
func (t *Type) IsSigned() bool { k := t.Storage().Kind; return k >= I8 && k <= Int }

// IsFloat reports whether t is a floating-point type.
func (t *Type) IsFloat() bool { k := t.Under().Kind; return k == F32 || k == F64 }

// IsNumeric reports whether t has arithmetic.
func (t *Type) IsNumeric() bool { k := t.Storage().Kind; return k >= I8 && k <= F64 }

// IsUntyped reports whether t is that of a literal without a suffix.
func (t *Type) IsUntyped() bool { return t.Kind >= UntypedInt && t.Kind <= UntypedFloat }

// IsUnit reports whether t has one value, which its name denotes.
func (t *Type) IsUnit() bool { k := t.Under().Kind; return k >= Void && k <= Nomem }

// IsScalar reports whether a value of t is one number or address.
func (t *Type) IsScalar() bool {
	k := t.Storage().Kind
	return k >= I8 && k <= Rune || k == Pointer || k == Null
}

// IsNullablePointer reports whether t is a pointer that may be null.
func (t *Type) IsNullablePointer() bool { return t.Under().Nullable }

// Pointee returns what t leads to through any number of non-nullable
// pointers, and how many there are.
func (t *Type) Pointee() (*Type, int) {
	// The limit ends the walk for `type p = *p`.
	const limit = 1000
	n := 0
	for ; t.Is(Pointer) && !t.Under().Nullable && n < limit; n++ {
		t = t.Under().Elem
	}
	return t, n
}

// Lookup finds a field of a struct or union by name, among embedded ones too.
// Its Offset is from the start of t.
func (t *Type) Lookup(name string) (Field, bool) {
	t = t.Under()
	if t.Flaw() > Unsized {
		return Field{}, false
	}
	for _, f := range t.Fields[t.fieldHint(name):] {
		if f.Name == name {
			return f, true
		}
		if f.Name == "" {
			if inner, ok := f.Type.Lookup(name); ok {
				inner.Offset += f.Offset
				return inner, true
			}
		}
	}
	return Field{}, false
}

// fieldHint returns the index of a direct field, if t is too large to search, and else 0.
func (t *Type) fieldHint(name string) int {
	const maxSearched = 32
	if t.fieldIndex == nil && len(t.Fields) > maxSearched {
		t.fieldIndex = make(map[string]int, len(t.Fields))
		for i, f := range slices.Backward(t.Fields) {
			t.fieldIndex[f.Name] = i
		}
	}
	return t.fieldIndex[name]
}

// IsCRepresentable reports whether C has a type like t.
func (t *Type) IsCRepresentable() bool {
	if t.Flaw() >= Cyclic {
		return true // it has been complained of, and may have no end
	}
	t = t.Under()
	switch t.Kind {
	case Struct, Union:
		for _, f := range t.Fields {
			inner := f.Type
			for inner.Is(Array) {
				inner = inner.Under().Elem
			}
			if !inner.IsCRepresentable() {
				return false
			}
		}
		return true
	}
	return t.IsScalar() || t.Kind == Valist
}

// Broken reports whether the type's definition is known to have had an error.
func (d *Decl) Broken() bool { return d.definition != nil && d.definition.Kind == Invalid }
