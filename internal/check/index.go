package check

import (
	"maps"
	"slices"

	"ww/internal/diag"
	"ww/internal/syntax"
	"ww/internal/types"
)

// An Index is what an editor needs to know about names. Keeping one changes
// nothing else that the checker does.
type Index struct {
	// References may repeat, as a generic declaration is checked once for each instance.
	References []Reference
	// Candidates are what could stand in place of the name that Completing spans.
	Completing diag.Span
	Candidates []Entity

	records map[*types.Type]record
}

// A Reference is a name, and what it means or declares.
type Reference struct {
	At diag.Span
	Entity
}

// An Entity is anything with a name.
type Entity struct {
	Kind ObjectKind
	Name string
	// Declared is the name in the declaration; for a package, in its first clause.
	Declared diag.Span
	typ      *types.Type
	object   *Object
}

// The kinds of entity that are not objects.
const (
	Field = Import + 1 + iota
	Enumerator
)

// Type returns nil if the entity has none, or none is known.
func (e Entity) Type() *types.Type {
	t := e.typ
	if e.object != nil {
		t = e.object.Type
	}
	if t == nil || t.Kind == types.Invalid {
		return nil
	}
	return t
}

// A record is where a struct or union is written.
type record struct {
	body *Body
	node syntax.Node
}

func entityOf(o *Object) Entity {
	e := Entity{Kind: o.Kind, Name: o.Name, object: o}
	if o.Kind != Import {
		e.Declared = o.Span()
	} else if o.imported != nil && len(o.imported.Files) > 0 {
		e.Declared = o.imported.Files[0].PackageSpan
	}
	return e
}

func (c *checker) note(n syntax.Node, e Entity) {
	if c.f.Kind(n) == syntax.Name {
		c.config.Index.References = append(c.config.Index.References, Reference{c.f.Span(n), e})
	}
}

func (c *checker) noteObject(n syntax.Node, o *Object) {
	if c.config.Index != nil && o != nil {
		c.note(n, entityOf(o))
	}
}

func (c *checker) isCompleting(n syntax.Node) bool {
	return c.config.Index != nil && c.config.Index.Completing == c.f.Span(n)
}

func (c *checker) offerObject(o *Object, wanted need) {
	if wanted == anyName || o.Kind == TypeName || o.Kind == Import {
		c.config.Index.Candidates = append(c.config.Index.Candidates, entityOf(o))
	}
}

// offerScope gives, innermost first, all that the name n could have been.
func (c *checker) offerScope(n syntax.Node, wanted need) {
	if !c.isCompleting(n) {
		return
	}
	for _, o := range slices.Backward(c.locals[c.context.locals:]) {
		c.offerObject(o, wanted)
	}
	for _, imp := range c.f.Imports {
		c.offerObject(&Object{Kind: Import, Name: imp.Name, Member: &Member{}}, wanted)
	}
	for _, name := range slices.Sorted(maps.Keys(c.file.pkg.index)) {
		c.offerObject(c.member(c.file.pkg, name), wanted)
	}
}

func (c *checker) offerMembers(n syntax.Node, pkg *Object, wanted need) {
	if !c.isCompleting(n) || pkg.imported == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(pkg.imported.index)) {
		if o := c.member(pkg.imported, name); o.Exported {
			c.offerObject(o, wanted)
		}
	}
}

// noteAmong notes which of some entities the name n is, and offers them all.
func (c *checker) noteAmong(n syntax.Node, entities []Entity) {
	if i := slices.IndexFunc(entities, func(e Entity) bool { return e.Name == c.f.Text(n) }); i >= 0 {
		c.note(n, entities[i])
	}
	if c.isCompleting(n) {
		c.config.Index.Candidates = append(c.config.Index.Candidates, entities...)
	}
}

func (c *checker) noteEnumMember(n syntax.Node, e *enum) {
	if c.config.Index == nil {
		return
	}
	members := e.members
	if i, known := e.byName[c.f.Text(n)]; known && !c.isCompleting(n) {
		members = members[i : i+1]
	}
	f, entities := e.body.File, make([]Entity, len(members))
	for i, m := range members {
		entities[i] = Entity{Kind: Enumerator, Name: m.Name, Declared: f.Span(f.Operand(m.node))}
	}
	c.noteAmong(n, entities)
}

// noteRecord notes the declarations of the fields of the StructType n.
func (c *checker) noteRecord(n syntax.Node, t *types.Type) {
	index := c.config.Index
	if index == nil {
		return
	}
	if index.records == nil {
		index.records = map[*types.Type]record{}
	}
	if _, known := index.records[t]; !known {
		index.records[t] = record{c.Body, n}
	}
	for _, field := range c.f.List(n) {
		if name, typ, _ := c.f.Binding(field); name != syntax.None {
			c.note(name, Entity{Kind: Field, Name: c.f.Text(name), Declared: c.f.Span(name), typ: c.TypeOf(typ)})
		}
	}
}

func (c *checker) noteField(n syntax.Node, t *types.Type) {
	if c.config.Index != nil && t.Flaw() <= types.Unsized {
		c.noteAmong(n, c.fieldsOf(c.recordOf(t)))
	}
}

// recordOf finds where a struct is written. Structs that are written alike are
// one type, so a name for it is the better guide.
func (c *checker) recordOf(t *types.Type) record {
	for named := t; named != nil; named = named.Definition() {
		if named.Kind != types.Named {
			continue
		}
		o := c.typeObjects[named.Decl]
		_, n, _ := o.body.File.Binding(o.node)
		if o.body.File.Kind(n) == syntax.ErrorType {
			n = o.body.File.Operand(n)
		}
		if o.body.File.Kind(n) == syntax.StructType {
			return record{o.body, n}
		}
	}
	return c.config.Index.records[t.Under()]
}

// fieldsOf returns those of a record that can be named here, embedded ones too.
func (c *checker) fieldsOf(r record) (fields []Entity) {
	if r.body == nil {
		return nil
	}
	f := r.body.File
	for _, field := range f.List(r.node) {
		switch name, typ, _ := f.Binding(field); {
		case name == syntax.None && f.Kind(typ) == syntax.StructType:
			fields = append(fields, c.fieldsOf(record{r.body, typ})...)
		case name == syntax.None:
			fields = append(fields, c.fieldsOf(c.recordOf(r.body.TypeOf(typ)))...)
		case f.NameID(name) != syntax.Blank && (!isPrivate(f.Text(name)) || r.body.file.pkg.Path == c.file.pkg.Path):
			fields = append(fields, Entity{Kind: Field, Name: f.Text(name), Declared: f.Span(name), typ: r.body.TypeOf(typ)})
		}
	}
	return fields
}
