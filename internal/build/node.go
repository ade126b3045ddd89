package build

// A package's work is a few actions that each run once: parse it, find its interface, read that
// for importers, and reach a goal. The last looks in the cache first (trace.go), and stores only
// successes.

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"ww/internal/cache"
	"ww/internal/check"
	"ww/internal/compile"
	"ww/internal/diag"
	"ww/internal/iface"
	"ww/internal/load"
	"ww/internal/obj"
	"ww/internal/source"
	"ww/internal/syntax"
)

// A goal is how far a package is taken.
type goal uint8

const (
	checked goal = iota
	compiled
	numGoals
)

// A node holds the actions of one package. Each runs once, and any worker may call it.
type node struct {
	*load.Package
	builder   *Builder
	sourceKey cache.Key
	imports   map[string]*node

	interfaceFile func() *interfaceFile // nil if the package, or one that it imports, does not load or parse
	importable    func() *check.Package
	reach         [numGoals]func() *result

	mu      sync.Mutex
	parsed  *parsed                      // held from finding the interface until the package is compiled
	changes map[cache.Key]func() *change // by the digest of an earlier interface
}

type parsed struct {
	trees []*syntax.File
	diags diag.List
}

// An interfaceFile is what importers see of a package.
type interfaceFile struct {
	text []byte
	// entry is its key in the cache, and digest that of its text.
	entry, digest cache.Key
}

type result struct {
	object   *obj.Object
	isCached bool // the object is from the cache
	// The dependent diagnostics, unlike the others, may be the fault of an import.
	independent, dependent diag.List
	bug                    error
	dump, listing          bytes.Buffer
}

// A workspace is memory that serves for one package after another.
type workspace struct {
	compiler compile.Storage
	file     []byte
}

// encode returns the file of an object, if there is one. It is good until the next call.
func (w *workspace) encode(object *obj.Object) []byte {
	if object == nil {
		return nil
	}
	w.file = obj.EncodeIn(w.file, object)
	return w.file
}

// sourceKey covers all that makes the package what it is, other than its imports' contents.
func sourceKey(p *load.Package) cache.Key {
	role := fmt.Sprint(p.IsProgram, p.RunsTests, len(p.Imports), p.FirstCounter)
	inputs := []string{p.Path, role, fmt.Sprintf("%q", p.ModuleDirs())}
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		inputs = append(inputs, path, p.Imports[path].Path)
	}
	for _, f := range slices.Concat(p.Files, p.Assembly) {
		inputs = append(inputs, f.Name, string(f.Digest[:]))
	}
	return cache.NewKey(inputs...)
}

func (n *node) parse() *parsed {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.parsed == nil {
		trees, diags := n.Parse()
		n.parsed = &parsed{trees, diags}
	}
	return n.parsed
}

func (n *node) dropTrees() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.parsed = nil
}

func (n *node) findInterface() *interfaceFile {
	store := n.builder.opts.Cache
	key := cache.NewKey("interface", n.builder.opts.Tool.Input(), n.sourceKey.Input())
	text, ok := store.Get(key, key)
	if !ok {
		p := n.parse()
		if len(p.diags) > 0 {
			return nil
		}
		text = iface.Write(p.trees)
		store.Put(key, key, text)
	}
	if !n.importsHaveInterfaces() || len(n.Diagnostics) > 0 {
		return nil
	}
	return &interfaceFile{text: text, entry: key, digest: sha256.Sum256(text)}
}

func (n *node) importsHaveInterfaces() bool {
	for _, dep := range n.imports {
		if dep.interfaceFile() == nil {
			return false
		}
	}
	return true
}

// readInterface takes the text of one that the package has, or had.
func (n *node) readInterface(text []byte) *check.Package {
	trees, err := iface.Read(text, n.FilePath)
	if err != nil {
		panic(fmt.Errorf("reading the interface of %s: %w", n.ImportPath, err))
	}
	return n.checkable(trees)
}

func (n *node) checkable(trees []*syntax.File) *check.Package {
	imports := make(map[string]*check.Package, len(n.imports))
	for path, dep := range n.imports {
		imports[path] = dep.importable()
	}
	return check.NewPackage(n.Path, trees, imports)
}

// work takes the package to a goal, or finds that the cache already has.
func (n *node) work(g goal) (r *result) {
	r = &result{independent: slices.Clone(n.Diagnostics)}
	defer catch("parse", &r.bug)
	defer n.dropTrees()
	if !n.IsProgram && !n.RunsTests {
		n.interfaceFile() // first, since other workers may be waiting for it
	}
	hasImports := n.importsHaveInterfaces()
	if hasImports && len(n.Diagnostics) == 0 && !n.builder.mustCompile(n.Package) && n.fetch(g, r) {
		return r
	}
	p := n.parse()
	r.independent = append(r.independent, p.diags...)
	isIncomplete := slices.ContainsFunc(n.Diagnostics, func(d *diag.Diagnostic) bool { return d.File == nil })
	if len(p.diags) > 0 || !hasImports || isIncomplete {
		return r
	}
	pkg, opts := n.checkable(p.trees), n.options(r)
	memory := n.builder.workspaces.Get().(*workspace)
	opts.Storage = &memory.compiler
	if g == checked || len(n.Diagnostics) > 0 {
		r.dependent, r.bug = compile.Check(pkg, opts)
	} else {
		r.object, r.dependent, r.bug = compile.Package(pkg, sources(n.Assembly), opts)
	}
	if r.bug == nil && len(r.independent)+len(r.dependent) == 0 {
		n.store(g, n.newTrace(pkg, opts.Record), memory.encode(r.object))
		n.builder.workspaces.Put(memory)
	}
	return r
}

func (n *node) resultKey(g goal) cache.Key {
	return cache.NewKey("package", fmt.Sprint(g), n.builder.settings, n.sourceKey.Input())
}

// fetch takes the result from the cache, if one is there that still holds. Every import has an interface.
func (n *node) fetch(g goal, r *result) bool {
	key := n.resultKey(g)
	entry, ok := n.builder.opts.Cache.Get(key, key)
	if !ok {
		return false
	}
	t, file := decodeTrace(entry)
	moves, holds := n.verify(t, g == compiled && n.isOptimized())
	if !holds || g == checked {
		return holds
	}
	object, err := obj.Decode(file, n.builder.arch.Link.Machine)
	if err != nil || !n.moveLines(object, t.lines, moves) {
		return false
	}
	object.Name = n.Path
	r.object, r.isCached = object, true
	return true
}

// store records a success. The object's file is nil if the package was only checked.
func (n *node) store(g goal, t *trace, file []byte) {
	key := n.resultKey(g)
	n.builder.opts.Cache.Put(key, key, t.encode(), file)
}

// isOptimized is false for code that counts lines, as a count kept in a register would be lost in an abort.
func (n *node) isOptimized() bool { return n.builder.opts.Optimize && n.FirstCounter == nil }

func (n *node) options(r *result) compile.Options {
	all := n.builder.opts
	opts := compile.Options{
		Target: all.Target, Program: n.IsProgram, Tests: n.RunsTests,
		Optimize: n.isOptimized(), Sanitize: all.Sanitize, Strip: all.Strip, Verify: all.Verify, Passes: all.Passes,
		Trace: all.Trace, Locals: all.Locals, Shared: all.Shared, FirstCounter: n.FirstCounter, FindPackage: n.FindPackage, Record: new(compile.Record),
	}
	opts.ModuleDirs = n.ModuleDirs()
	opts.Passes.Dump = &r.dump
	if !n.builder.isStudied(n.Package) {
		opts.Passes.DumpAfter = nil
	} else if all.Listing != nil {
		opts.Listing = &r.listing
	}
	return opts
}

func sources(files []*load.File) []*source.File {
	texts := make([]*source.File, len(files))
	for i, f := range files {
		texts[i] = f.File
	}
	return texts
}
