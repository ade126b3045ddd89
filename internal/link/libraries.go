package link

// Libraries are searched before anything is resolved, and in no order but this:
// the first library that has a name provides it. So they may refer to each other
// in any direction.
//
// An archive provides a name with a member, which becomes one more object. A
// shared library gets an object that stands in for it, with a definition of
// each name that it provides:
//
//	a function     is a stub that jumps through a slot, which the loader fills
//	a variable     is room for the copy that the loader makes, under all its names
//	a thread-local is an empty piece, reached through the global offset table
//
// So every address is known when linking, and the other steps treat all symbols alike.

import (
	"ww/internal/diag"
	"ww/internal/obj"
)

// A sharedLibrary's input is its stand-in.
type sharedLibrary struct {
	input
	library *obj.Library
	imports []imported
}

// An imported symbol is one that a stand-in defines.
type imported struct {
	*obj.Export
	sym obj.SymID
	// isAlias says that copying an earlier symbol copies all of this one.
	isAlias bool
}

type provider struct {
	library *obj.Library
	member  int
}

type searcher struct {
	objects   []*obj.Object
	providers map[string]provider
	loaded    map[provider]bool
	// isDefined has an entry for every name that an object mentions.
	isDefined map[string]bool
	diags     *diag.List
}

// search returns the objects and the members that they need, and makes the stand-ins.
func (l *linker) search(objects []*obj.Object) []*obj.Object {
	s := searcher{providers: map[string]provider{}, loaded: map[provider]bool{}, isDefined: map[string]bool{}, diags: &l.diags}
	for _, library := range l.opts.Libraries {
		for _, e := range library.Exports {
			if s.providers[e.Name].library == nil {
				s.providers[e.Name] = provider{library, e.Member}
			}
		}
	}
	for _, o := range objects {
		s.add(o)
	}
	for _, library := range l.opts.Libraries {
		s.need(library.Imports)
	}
	for i := 0; i < len(s.objects); i++ {
		s.need(s.objects[i].Syms)
	}
	for _, library := range l.opts.Libraries {
		if library.IsShared {
			l.shared = append(l.shared, s.standIn(library))
		}
	}
	return s.objects
}

func (s *searcher) add(o *obj.Object) {
	s.objects = append(s.objects, o)
	for i := range o.Syms {
		if sym := &o.Syms[i]; sym.Binding != obj.Local {
			s.isDefined[sym.Name] = s.isDefined[sym.Name] || sym.Binding.Defined()
		}
	}
}

// need adds the members that define the undefined ones among the symbols.
func (s *searcher) need(syms []obj.Symbol) {
	for i := range syms {
		if syms[i].Binding != obj.Undefined || s.isDefined[syms[i].Name] {
			continue
		}
		p := s.providers[syms[i].Name]
		if p.library == nil || p.library.IsShared || s.loaded[p] {
			continue
		}
		s.loaded[p] = true
		member := p.library.Members[p.member]
		name := p.library.Name + "(" + member.Name + ")"
		if o, err := obj.Read(member.Data); err != nil {
			s.diags.Add(diag.Link, diag.Span{}, name+": "+err.Error())
		} else {
			o.Name = name
			s.add(o)
		}
	}
}

func (s *searcher) standIn(library *obj.Library) *sharedLibrary {
	o := &obj.Object{Name: library.Name}
	shared := &sharedLibrary{input: input{Object: o, isShared: true}, library: library}
	// The library's own code must find the copy, whichever name it uses.
	isCopied, copies := map[uint64]bool{}, map[uint64]obj.PieceID{}
	for _, e := range library.Exports {
		if isDefined, isMentioned := s.isDefined[e.Name]; isMentioned && !isDefined && e.Kind == obj.Zero {
			isCopied[e.Address] = true
		}
	}
	for i := range library.Exports {
		e := &library.Exports[i]
		isDefined, isMentioned := s.isDefined[e.Name]
		if isDefined || !isMentioned && !(e.Kind == obj.Zero && isCopied[e.Address]) {
			continue
		}
		s.isDefined[e.Name] = true
		im := imported{Export: e, sym: o.AddSym(obj.Symbol{Name: e.Name})}
		switch piece, hasCopy := copies[e.Address]; {
		case e.Kind == obj.Text:
			slot := o.AddSym(obj.Symbol{})
			o.Define(slot, obj.Local, obj.Piece{Kind: obj.Data, Align: slotSize, Zeros: slotSize})
			o.Define(im.sym, obj.Global, stub(slot))
		case e.Kind == obj.ThreadZero:
			o.Define(im.sym, obj.Global, obj.Piece{Kind: obj.ThreadZero})
		case hasCopy:
			o.Syms[im.sym] = obj.Symbol{Name: e.Name, Binding: obj.Global, Piece: piece, Size: e.Size}
			im.isAlias = e.Size <= o.Pieces[piece].Zeros
			o.Pieces[piece].Zeros = max(o.Pieces[piece].Zeros, e.Size)
		default:
			copies[e.Address] = o.Define(im.sym, obj.Global, obj.Piece{Kind: obj.Zero, Align: e.Align, Zeros: e.Size})
		}
		shared.imports = append(shared.imports, im)
	}
	return shared
}

// findExports lists the program's definitions that a shared library refers to
// or defines as well. The program's then replaces the library's, even inside it.
func (l *linker) findExports() {
	if len(l.shared) == 0 {
		return
	}
	isMentioned := map[string]bool{}
	for _, shared := range l.shared {
		for _, e := range shared.library.Exports {
			isMentioned[e.Name] = true
		}
		for _, s := range shared.library.Imports {
			isMentioned[s.Name] = true
		}
	}
	l.export(func(name string) bool { return isMentioned[name] })
}

// export lists the objects' visible definitions that have a wanted name.
func (l *linker) export(isWanted func(name string) bool) {
	for i := range l.syms {
		s := &l.syms[i]
		isVisible := s.Binding.Defined() && s.Binding != obj.Local && !s.Hidden
		if isVisible && s.def == symID(i) && !s.in.isShared && s.in != l.own && isWanted(s.Name) {
			l.exports = append(l.exports, symID(i))
		}
	}
}
