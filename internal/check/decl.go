package check

// Top-level declarations. An object goes from unresolved through resolving to resolved, and
// meeting one that is resolving is a cycle. Resolving finds only what a user needs: a type,
// a signature or a constant's value. The rest, a body or a variable's value, is checked when
// the declaration's own turn comes, so those may refer to each other freely.

import (
	"slices"
	"strconv"

	"ww/internal/syntax"
	"ww/internal/types"
)

// maxDepth is how many top-level declarations may each wait for the next.
const maxDepth = 50_000

// newMember returns the unresolved object that n declares at the top level.
func (c *checker) newMember(b *Body, n syntax.Node) *Object {
	f := b.File
	inner, attributes := f.Applied(b.decl)
	kind := Global
	switch {
	case f.Kind(inner) == syntax.FuncDecl:
		kind = Func
	case f.Kind(inner) == syntax.TypeDecls:
		kind = TypeName
	case f.Op(inner) == syntax.Def:
		kind = Def
	}
	name, typeParams := f.DeclaredName(n)
	_, _, value := f.Binding(n)
	o := c.newObject(kind, f.Text(name), n, b)
	o.readOnly, o.typeParams, o.Defined = f.Op(inner) == syntax.Const, typeParams, value != syntax.None
	o.Exported, o.Role = f.Has(b.decl, syntax.IsExported), RoleOf(f, b.decl)
	o.Symbol = o.Package.Path + "." + o.Name
	for _, a := range attributes {
		switch name, argument := f.Operands(a); f.Text(name) {
		case "@symbol":
			if argument != syntax.None {
				o.Symbol, o.Named = f.StringValue(argument), true
			}
		case "@threadlocal":
			o.ThreadLocal = true
		case "@inline":
			o.Hints.Inline = true
		case "@noinline":
			o.Hints.NoInline = true
		case "@cold":
			o.Hints.Cold = true
		}
	}
	return o
}

// resolve finds an object's type, and a constant's value. The reference that
// asks is blamed if the object is already waiting for the answer.
func (c *checker) resolve(o *Object, reference syntax.Node) *types.Type {
	switch {
	case o.Kind == Local || o.state == resolved:
		return o.Type
	case o.state == resolving:
		return c.bad(reference, "'%s' depends on itself", o.Name)
	case c.depth >= maxDepth:
		return c.bad(reference, "more than %d declarations each depend on the next", maxDepth)
	case o.Kind == TypeName:
		o.Type, o.state = c.newNamed(o, nil), resolved
		return o.Type
	}
	defer c.leave(c.enter(o.body))
	o.state = resolving
	c.owner = o.qualifiedName() + "$value"
	c.depth++
	switch o.Kind {
	case Def:
		c.defValue(o, o.Symbol)
	case Func:
		c.funcSignature(o)
	case Global:
		c.globalType(o)
	}
	c.depth--
	o.state = resolved
	return o.Type
}

// initialiser checks the value of a binding against its written type, if any,
// and returns the binding's type.
func (c *checker) initialiser(typ, value syntax.Node) *types.Type {
	if typ == syntax.None {
		t := c.value(value, nil)
		if t.Kind == types.Null || t.Kind == types.Never && c.instance == nil {
			c.errorf(value, "a binding cannot take its type from a value of type %s", t).Fix = "write the type"
			return c.invalid
		}
		return t
	}
	if c.infersLength(typ) {
		return c.inferLength(typ, value)
	}
	t := c.sizedType(typ)
	c.exprTo(value, t)
	return t
}

// defValue checks a def, whose literals are named after the owner.
func (c *checker) defValue(o *Object, owner string) {
	_, typ, value := c.f.Binding(o.node)
	errors := len(c.Diagnostics)
	if typ != syntax.None {
		o.Type = c.initialiser(typ, value)
	} else {
		o.Type = c.expr(value, nil)
	}
	if o.Type.IsUntyped() {
		if c.defaultType(value) == nil {
			c.settle(value, nil)
			o.Type = c.invalid
		}
		return
	}
	o.Value = c.image(value)
	if len(c.Diagnostics) > errors {
		o.Type = c.invalid
	}
	literals := sharing{owner: owner, readOnly: true}
	literals.add(o.Value)
}

// globalType leaves the value for later if it can: that may hold the address
// of the global itself.
func (c *checker) globalType(o *Object) {
	_, typ, value := c.f.Binding(o.node)
	if typ == syntax.None || c.infersLength(typ) && value != syntax.None {
		o.Type, o.checked = c.initialiser(typ, value), true
	} else if value == syntax.None {
		o.Type = c.typ(typ)
	} else {
		o.Type = c.sizedType(typ)
	}
}

func (c *checker) globalValue(o *Object) {
	if _, typ, value := c.f.Binding(o.node); value != syntax.None {
		if !o.checked {
			c.owner, c.statics = o.qualifiedName()+"$value", 0
			c.exprTo(value, o.Type)
		}
		o.Value = c.image(value)
	} else if o.Type.Is(types.Never) {
		c.valueless(typ, o.Type)
	}
}

func (c *checker) funcSignature(o *Object) {
	_, signature, _ := c.f.Binding(o.node)
	o.Type, o.state = c.funcType(signature), resolved
	params := c.f.List(signature)
	literals := sharing{owner: o.qualifiedName(), readOnly: true}
	for i, param := range params {
		_, typ, value := c.f.Binding(param)
		if value != syntax.None {
			if o.Defaults == nil {
				o.Defaults = make([]*Image, len(params))
			}
			o.Defaults[i] = new(Image) // for a default that names this function
			c.exprTo(value, c.TypeOf(typ))
			o.Defaults[i] = c.image(value)
			literals.add(o.Defaults[i])
		} else if o.Defaults != nil && !c.f.Has(param, syntax.Spreads) {
			c.errorf(param, "a parameter without a default cannot follow one with a default")
		}
	}
}

func (c *checker) funcBody(fn *Object) {
	if fn.checked || !fn.Defined || fn.Type == nil {
		return
	}
	fn.checked = true
	c.noteUse(BodyUsed, fn.Package, fn.Name)
	defer c.leave(c.enter(fn.body))
	fn.body.Prefetch()
	c.function(fn)
}

// function checks a body, in a context that is its own.
func (c *checker) function(fn *Object) {
	c.fn, c.owner = fn, fn.qualifiedName()
	_, signature, body := c.f.Binding(fn.node)
	for _, param := range c.f.List(signature) {
		name, _, _ := c.f.Binding(param)
		if c.f.Kind(name) == syntax.Name {
			c.declare(Local, name, c.TypeOf(param))
		}
	}
	mistakes := len(c.Diagnostics)
	if c.result() == c.void {
		c.arm(body, &join{mode: discarded, typ: c.void})
	} else {
		c.returned(body)
	}
	if len(c.Diagnostics) == mistakes {
		c.checkLifetimes()
	}
}

// result returns the result type of the function being checked.
func (c *checker) result() *types.Type {
	_, signature, _ := c.f.Binding(c.fn.node)
	return c.TypeOf(c.f.Operand(signature))
}

// declarations checks all of the package that is being compiled.
func (c *checker) declarations(pkg *packageScope) {
	names := packageNames{tests: map[string]*Object{}, symbols: map[string]*Object{}, imports: map[string]syntax.ImportDecl{}}
	for _, f := range pkg.Files {
		for _, imp := range f.Imports {
			names.imports[imp.Name] = imp
		}
	}
	for i, f := range pkg.Files {
		if c.config.Only != nil && f != c.config.Only {
			continue
		}
		CheckEmbeds(f, &c.Diagnostics)
		for j := range f.Decls {
			outer := c.enter(c.bodyOf(pkg.file(i), j))
			c.declaration(&names)
			c.leave(outer)
			c.drain()
		}
	}
	if c.config.Program {
		c.findMain(pkg)
	}
}

// packageNames holds the names that must be unique but are in no scope.
type packageNames struct {
	tests, symbols map[string]*Object
	imports        map[string]syntax.ImportDecl
}

func (c *checker) declaration(names *packageNames) {
	c.attributes()
	if inner := c.f.Operand(c.decl); c.f.Kind(inner) == syntax.Builtin {
		c.expr(inner, nil)
	}
	declared := c.f.Declared(c.decl)
	for _, n := range declared {
		name, _ := c.f.DeclaredName(n)
		if c.f.Kind(name) != syntax.Name {
			continue
		}
		o := c.uniqueMember(n, name, names)
		if o == nil {
			continue
		}
		c.observeName(name, o)
		if o.isGeneric() {
			c.template(o)
		} else {
			c.define(o, name)
		}
		if o.Exported {
			c.checkExported(o)
		}
		if o.Named && o.Defined && len(declared) == 1 { // one @symbol on several has been reported
			c.claim(names.symbols, o.Symbol, o, "the symbol")
		}
	}
}

// uniqueMember returns the object that n declares, or nil if its name is taken.
func (c *checker) uniqueMember(n, name syntax.Node, names *packageNames) *Object {
	if RoleOf(c.f, c.decl) != Ordinary {
		o := c.newMember(c.Body, n)
		if o.Role.IsTest() {
			o.Symbol += "$test"
			c.claim(names.tests, o.Name, o, "the test")
		} else {
			o.Symbol += "$" + strconv.Itoa(len(c.Funcs))
		}
		return o
	}
	o := c.member(c.file.pkg, c.f.Text(name))
	if o.node != n || o.body != c.Body {
		c.errorf(name, "'%s' is declared twice", o.Name).Note(o.Span(), "first declared here")
		return nil
	}
	if imp, ok := names.imports[o.Name]; ok {
		c.errorf(name, "'%s' is also the name of an import", o.Name).Note(imp.Span, "imported here")
	}
	return o
}

// claim refuses a name that is among those taken, and otherwise takes it.
func (c *checker) claim(taken map[string]*Object, name string, o *Object, what string) {
	if first := taken[name]; first != nil {
		c.errorAt(o.Span(), "%s '%s' is declared twice", what, name).Note(first.Span(), "first declared here")
	} else {
		taken[name] = o
	}
}

// define checks all of an object of this package.
func (c *checker) define(o *Object, name syntax.Node) {
	t := c.resolve(o, name)
	if (o.Kind == Func || o.Kind == Global) && !o.Defined && !o.Named && o.Role == Ordinary {
		c.errorf(name, "'%s' has no definition, so it needs @symbol", o.Name).
			Fix = `add '= ...', or name its symbol with @symbol("` + o.Name + `")`
	}
	switch o.Kind {
	case Func:
		c.Funcs = append(c.Funcs, o)
		c.uncheckedBodies = append(c.uncheckedBodies, o)
	case Global:
		c.Globals = append(c.Globals, o)
		c.globalValue(o)
	case TypeName:
		c.validateLater(t, name)
	}
}

func (c *checker) findMain(pkg *packageScope) {
	main := c.member(pkg, "main")
	switch {
	case main == nil:
		c.errorAt(pkg.Files[0].PackageSpan, "the program has no main function").Fix = "add 'export fn main() void = { ... };'"
	case c.config.Only != nil && main.body.file.File != c.config.Only:
	case main.Kind != Func || main.isGeneric() || !main.Defined:
		c.errorAt(main.Span(), "main must be a function with a body and no type parameters")
	case main.Type.Kind != types.Func:
	case len(main.Type.Members) > 0 || main.Type.Variadic != types.NotVariadic:
		c.errorAt(main.Span(), "main takes no parameters").Fix = "the program's arguments are in os.args"
	case !slices.Contains([]types.Kind{types.Void, types.Int, types.I32}, main.Type.Elem.Kind):
		c.errorAt(main.Span(), "main returns void, int or i32, not %s", main.Type.Elem)
	default:
		c.Main = main
	}
}

// checkExported refuses an exported declaration whose type its users could not write.
func (c *checker) checkExported(o *Object) {
	_, typ, _ := c.f.Binding(o.node)
	if typ != syntax.None {
		c.checkMentions(o, typ)
	} else if private := c.privatePart(o.Type); private != nil {
		c.errorAt(o.Span(), "the exported '%s' mentions the unexported type %s", o.Name, private)
	}
}

// checkMentions refuses each unexported type in the public parts of the type n.
func (c *checker) checkMentions(o *Object, n syntax.Node) {
	switch c.f.Kind(n) {
	case syntax.Name:
		isParam := slices.ContainsFunc(o.typeParams, func(p syntax.Node) bool { return c.f.NameID(p) == c.f.NameID(n) })
		if t := c.outer(c.Body, c.f.NameID(n)); !isParam && t != nil && t.Kind == TypeName && !t.Exported {
			c.errorf(n, "the exported '%s' mentions the unexported type %s", o.Name, t.Name).Fix = "export " + t.Name + " too"
		}
	case syntax.Selector, syntax.Binding:
	case syntax.ArrayType:
		_, element := c.f.Operands(n)
		c.checkMentions(o, element)
	case syntax.Field, syntax.Param:
		if name, typ, _ := c.f.Binding(n); c.f.Kind(n) == syntax.Param || name == syntax.None || !IsPrivate(c.f.Text(name)) {
			c.checkMentions(o, typ)
		}
	default:
		for child := range c.f.Children(n) {
			c.checkMentions(o, child)
		}
	}
}

// IsPrivate reports whether a field with the name belongs to its package alone.
func IsPrivate(field string) bool { return field != "" && field[0] == '_' }

// privatePart returns an unexported type of this package that t mentions, or nil.
func (c *checker) privatePart(t *types.Type) *types.Type {
	if t == nil || t.Kind == types.Named && !t.Decl.Exported && t.Decl.Path == c.Info.Package.Path {
		return t
	}
	parts := append([]*types.Type{t.Elem}, t.Members...)
	for _, f := range t.Fields {
		if !IsPrivate(f.Name) {
			parts = append(parts, f.Type)
		}
	}
	for _, part := range parts {
		if private := c.privatePart(part); private != nil {
			return private
		}
	}
	return nil
}
