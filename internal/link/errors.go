package link

import (
	"fmt"

	"ww/internal/diag"
	"ww/internal/obj"
	"ww/internal/srcpos"
)

// A site is a line of an object's source, or the whole object if pos is srcpos.None.
type site struct {
	in  *input
	pos srcpos.Pos
}

func (s *symbol) site() site { return site{s.in, s.Pos} }

// String returns the best name for the site that needs no source text.
func (s site) String() string {
	if s.pos == srcpos.None {
		return s.in.Name
	}
	p := s.in.Positions[s.pos]
	return fmt.Sprintf("%s:%d", s.in.Files[p.File], p.Line)
}

type sourceKey struct {
	in   *input
	file srcpos.FileID
}

// span returns the text of the site's line, or a span without a file.
func (l *linker) span(s site) diag.Span {
	if s.pos == srcpos.None || l.opts.Source == nil {
		return diag.Span{}
	}
	p := s.in.Positions[s.pos]
	key := sourceKey{s.in, p.File}
	file, ok := l.files[key]
	if !ok {
		file = l.opts.Source(s.in.Object, s.in.Files[p.File])
		l.files[key] = file
	}
	return diag.LineSpan(file, int(p.Line))
}

// report adds a diagnostic at a site. If its text cannot be shown, a note says
// what happened there.
func (l *linker) report(at site, happened, message string) *diag.Diagnostic {
	d := l.diags.Add(diag.Link, l.span(at), message)
	if d.File == nil {
		l.note(d, at, happened)
	}
	return d
}

func (l *linker) note(d *diag.Diagnostic, at site, happened string) {
	if span := l.span(at); span.File != nil {
		d.Note(span, happened+" here")
	} else {
		d.Note(span, happened+" in "+at.String())
	}
}

// full reports whether more diagnostics would never be shown. One over the
// limit is kept, so that the reader can be told that there are more.
func (l *linker) full() bool { return len(l.diags) > diag.Limit }

// owner returns the first named symbol that lies in a piece, or nil.
func (l *linker) owner(p *piece) *symbol {
	for i := range p.in.Syms {
		s := &l.syms[p.in.firstSym+symID(i)]
		if s.Binding.Defined() && &l.pieces[s.home()] == p && !isAnonymous(s.Symbol) {
			return s
		}
	}
	return nil
}

// use returns where a relocation came from: its line of code, or else the
// declaration of the datum that holds it.
func (l *linker) use(p *piece, r *obj.Reloc) site {
	if pos := p.PosAt(r.Offset); pos != srcpos.None {
		return site{p.in, pos}
	}
	if s := l.owner(p); s != nil {
		return s.site()
	}
	return site{in: p.in}
}

func (l *linker) noEntry() {
	l.diags.Add(diag.Link, diag.Span{}, "undefined symbol '"+l.entryName+"', where a program starts")
}

func (l *linker) nothingForC() {
	d := l.diags.Add(diag.Link, diag.Span{}, "the library would define nothing that C can use")
	d.Fix = `give a function a C name, as in @symbol("name") fn`
}

func (l *linker) duplicate(s, first *symbol) {
	if !l.full() {
		d := l.report(s.site(), "defined", "duplicate symbol '"+s.Name+"'")
		l.note(d, first.site(), "also defined")
	}
}

// undefined reports each missing symbol once, at its first use.
func (l *linker) undefined() {
	reported := map[*symbol]bool{}
	for i := range l.pieces {
		p := &l.pieces[i]
		for j := 0; p.live && j < len(p.Relocs) && !l.full(); j++ {
			r := &p.Relocs[j]
			s := l.target(p, r)
			if !l.isMissing(p, r) || reported[s] {
				continue
			}
			reported[s] = true
			d := l.report(l.use(p, r), "used", "undefined symbol '"+s.Name+"'")
			if declared := l.mention(p, r).site(); declared.pos != srcpos.None {
				l.note(d, declared, "declared")
			}
			if isCName(s.Name) {
				d.Fix = "if a C library defines it, name the library with @link or -l"
			}
		}
	}
}

func (l *linker) threadMismatch(p *piece, r *obj.Reloc) {
	if l.full() {
		return
	}
	s := l.target(p, r)
	message := "symbol '" + s.Name + "' is thread-local, but is used as an ordinary one"
	if l.typeOf(r).IsThreadLocal {
		message = "symbol '" + s.Name + "' is not thread-local, but is used as if it were"
	}
	l.note(l.report(l.use(p, r), "used", message), s.site(), "defined")
}

func (l *linker) fixedOffset(p *piece, r *obj.Reloc) {
	if s := l.target(p, r); !l.full() {
		d := l.report(l.use(p, r), "used",
			"thread-local symbol '"+s.Name+"' is in a shared library, but is used as if it were in the program")
		l.note(d, s.site(), "defined")
	}
}

func (l *linker) protectedPinned(p *piece, r *obj.Reloc) {
	if s := l.target(p, r); !l.full() {
		d := l.report(l.use(p, r), "used",
			"symbol '"+s.Name+"' is protected in a shared library, but is used as if it were in the program")
		l.note(d, s.site(), "defined")
		d.Fix = "compile the code that uses it with -fPIC"
	}
}

func (l *linker) anchored(p *piece, r *obj.Reloc) {
	d := l.report(l.use(p, r), "used", fmt.Sprintf(
		"a shared library cannot hold the relocation %s", l.arch.RelocName(l.typeOf(r).Number)))
	d.Fix = "compile C with -fPIC -ftls-model=initial-exec; in assembly, go through the global offset table"
}

func (l *linker) undefinedInShared(shared *sharedLibrary, name string) {
	if !l.full() {
		d := l.report(site{in: &shared.input}, "used", "undefined symbol '"+name+"'")
		d.Fix = "define it with @symbol, or name the library that does with @link or -l"
	}
}

func (l *linker) outOfRange(p *piece, r *obj.Reloc) {
	if !l.full() {
		l.report(l.use(p, r), "used", fmt.Sprintf(
			"the address '%s%+d' does not fit in its field (%s)",
			l.target(p, r).Name, r.Addend, l.arch.RelocName(l.typeOf(r).Number)))
	}
}

// tooLarge blames the largest live piece for a program that does not fit.
func (l *linker) tooLarge() {
	largest := &l.pieces[l.syms[l.entry].home()]
	for i := range l.pieces {
		if p := &l.pieces[i]; p.live && p.Size() > largest.Size() {
			largest = p
		}
	}
	at, name := site{in: largest.in}, "its largest part"
	if s := l.owner(largest); s != nil {
		at, name = s.site(), "'"+s.Name+"'"
	}
	d := l.report(at, "defined", fmt.Sprintf(
		"the program's code and data do not fit in 2 GiB: %s takes %d bytes", name, largest.Size()))
	d.Fix = "allocate large arrays at run time, with alloc"
}
