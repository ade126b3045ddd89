package check

// The driver. Declarations are checked in source order, and one that is mentioned early is
// resolved on the spot, in a context of its own. Function bodies and the sizes of types
// wait in two queues, which are drained after each declaration.
//
// A mistake gives the invalid type. No message that mentions that type is reported, so one
// mistake is blamed once.

import (
	"cmp"
	"fmt"

	"ww/internal/diag"
	"ww/internal/source"
	"ww/internal/syntax"
	platform "ww/internal/target"
	"ww/internal/types"
)

// Config says how to check a package.
type Config struct {
	// Target is what types are laid out for. Nil means the default.
	Target *platform.Target
	// Program requires a main function.
	Program bool
	// FindPackage, if set, gives the import path of a package with the name,
	// or "". It is for suggesting a missing import.
	FindPackage func(name string) string
	// Observe, if set, is told what the checker finds.
	Observe func(Event)
	// AllNames also checks the arguments of a call that has too few or too many, and what a static if leaves
	// out, other than in instances. It is for learning what names mean, since the mistakes that it finds may be none.
	AllNames bool
	// Only, if not nil, is the one file whose declarations are checked.
	Only *syntax.File
	// Storage, if not nil, is used in place of new memory, and ends the Info that last used it.
	Storage *Storage
}

// Info is a checked package. It belongs to one goroutine.
type Info struct {
	Package *Package
	Types   *types.Universe
	// Funcs and Globals are the package's own, in source order. Generic
	// functions are not among them, and function literals are.
	Funcs, Globals []*Object
	Main           *Object
	// Links are the C libraries that the package asks for.
	Links []string
	// Diagnostics may grow when Complete is called, if an import is faulty.
	Diagnostics diag.List
	// Uses are what has been asked of other packages. Complete adds to them too.
	Uses []Use

	c *checker
}

type checker struct {
	*Info
	context
	config Config
	u      *types.Universe

	packages     map[*Package]*packageScope
	objects      []*Object
	spareObjects []Object
	strings      []string
	enums        map[*types.Type]*enum
	typeObjects  map[*types.Decl]*Object
	unwrappings  map[unwrapping]*types.Type // what each sound one gives
	embeddings   map[*source.Embedded]*embedding
	rounds       [][]Round   // of each static for
	kind         *types.Type // of @kind, once it has been used
	locals       []*Object   // those in scope, innermost last

	uncheckedTypes  []writtenType
	uncheckedBodies []*Object
	depth           int // of declarations that wait for each other
	instances       int
	unrolled        int  // bytes of source that have been copied
	runaway         bool // instantiation has been given up

	invalid, void, never, boolean, size, str *types.Type
}

// A context is where the checker is. It is put aside while another
// declaration is resolved.
type context struct {
	*Body
	f      *syntax.File
	locals int // how many were in scope on entry

	fn       *Object // whose body this is
	defining *Object // the type whose definition this is
	enum     *enum   // whose members are in scope
	targets  []target
	loops    int
	defers   int
	// What the declaration makes is named after its owner, and numbered by statics. Without an owner it has no code.
	owner   string
	statics int
	// literalDepth is how many function literals are around the node.
	literalDepth uint16
	// softNever says that the last statement may complete in other instances.
	softNever bool
	// unwrapped is the operand of the ? or ! that is being checked.
	unwrapped syntax.Node
	lifetimes lifetimes
}

// Check checks a package, and the instances that it uses.
func Check(pkg *Package, config Config) *Info {
	config.Storage = cmp.Or(config.Storage, new(Storage))
	config.Storage.facts.Reset()
	config.Storage.flags.Reset()
	u := types.NewUniverse(platform.OrDefault(config.Target).ValistSize)
	c := &checker{
		Info: &Info{Package: pkg, Types: u}, config: config, u: u,
		packages:    map[*Package]*packageScope{},
		enums:       map[*types.Type]*enum{},
		typeObjects: map[*types.Decl]*Object{},
		unwrappings: map[unwrapping]*types.Type{},
		embeddings:  map[*source.Embedded]*embedding{},
		invalid:     u.Basic(types.Invalid), void: u.Basic(types.Void), never: u.Basic(types.Never),
		boolean: u.Basic(types.Bool), size: u.Basic(types.Size), str: u.Basic(types.Str),
	}
	c.Info.c = c
	c.declarations(c.packageScope(pkg))
	return c.Info
}

// Complete checks the body of an imported function, or the value of a static
// variable in one, and reports whether all is still well.
func (info *Info) Complete(fn *Object) bool {
	info.c.funcBody(fn)
	info.c.drain()
	return len(info.Diagnostics) == 0
}

// drain does the work that was put off, newest first so that endless
// instantiation reaches its limit before it spreads.
func (c *checker) drain() {
	for {
		if n := len(c.uncheckedTypes); n > 0 {
			t := c.uncheckedTypes[n-1]
			c.uncheckedTypes = c.uncheckedTypes[:n-1]
			c.validate(t)
		} else if n := len(c.uncheckedBodies); n > 0 {
			fn := c.uncheckedBodies[n-1]
			c.uncheckedBodies = c.uncheckedBodies[:n-1]
			c.funcBody(fn)
		} else {
			return
		}
	}
}

// enter moves to the start of a declaration, and returns what leave needs.
func (c *checker) enter(b *Body) context {
	outer := c.context
	b.allocate()
	c.context = context{Body: b, f: b.File, locals: len(c.locals)}
	if b.instance != nil {
		for i, param := range b.instance.template.typeParams {
			o := c.declare(TypeName, param, b.instance.args[i])
			o.state = resolved
		}
	}
	return outer
}

func (c *checker) leave(outer context) {
	c.closeScope(c.context.locals)
	c.context = outer
}

// errorAt reports a mistake. Types among the arguments are spelt as the
// package being checked would write them.
func (c *checker) errorAt(at diag.Span, format string, args ...any) *diag.Diagnostic {
	for i, arg := range args {
		if t, ok := arg.(*types.Type); ok {
			if t.Kind == types.Invalid || t.Kind == types.Named && t.Decl.Broken() {
				return new(diag.Diagnostic)
			}
			args[i] = t.Within(c.Info.Package.Path)
		}
	}
	d := c.Diagnostics.Add(diag.Check, at, fmt.Sprintf(format, args...))
	if c.Body != nil {
		c.explainInstance(d, c.instance)
	}
	return d
}

func (c *checker) errorf(n syntax.Node, format string, args ...any) *diag.Diagnostic {
	return c.errorAt(c.f.Span(n), format, args...)
}

// bad reports a mistake in an expression or type, and returns the invalid type.
func (c *checker) bad(n syntax.Node, format string, args ...any) *types.Type {
	c.errorf(n, format, args...)
	return c.invalid
}

// quoted returns the source of n for a message, shortened if it is long.
func (c *checker) quoted(n syntax.Node) string {
	text := c.f.Text(n)
	if c.f.Kind(n) == syntax.RuneLit {
		return text
	}
	for i, r := range text {
		if r == '\n' || i > 40 {
			return "'" + text[:i] + "...'"
		}
	}
	return "'" + text + "'"
}

// Plural returns a number of things, for a message.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
