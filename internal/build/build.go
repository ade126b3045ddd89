// Package build compiles packages in parallel, through the cache, and links programs.
//
// Each package has a few actions: parse it, find its interface, read that
// interface for importers, and check or compile it. An action runs at most once,
// in whichever worker first needs its result. Workers take packages imports
// first, so an interface is seldom waited for and a tree is dropped soon after
// it is made, but leave the smallest for last (order.go). No action needs another
// package's object: an importer is compiled alongside what it imports, and if
// that proves faulty its result is ignored.
package build

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"ww/internal/arch"
	"ww/internal/cache"
	"ww/internal/cc"
	"ww/internal/check"
	"ww/internal/compile"
	"ww/internal/diag"
	"ww/internal/link"
	"ww/internal/link/inputs"
	"ww/internal/load"
	"ww/internal/obj"
	"ww/internal/opt"
	"ww/internal/source"
	"ww/internal/target"
)

// Options are the settings of a Builder.
type Options struct {
	// Target is what programs are built for. Nil means the default.
	Target *target.Target
	// Cache may be nil. Tool identifies the toolchain in its keys.
	Cache *cache.Cache
	Tool  cache.Key
	// Workers is how many packages are worked on at once; 0 means one a processor.
	Workers int

	Optimize, Sanitize, Strip, Locals, Verify bool
	// Trace, with Sanitize, makes the code tell the fuzzer where it goes.
	Trace  bool
	Passes opt.Options
	// Shared makes Link return a shared library.
	Shared bool
	// C is what programs are linked with, besides the libraries that they name with @link.
	C inputs.Request
	// Log, if not nil, gets the warnings of the C compiler.
	Log io.Writer
	// Listing, if not nil, gets assembly text.
	Listing io.Writer
	// Studied says which packages go to Listing and Passes.Dump. Nil means none.
	Studied func(*load.Package) bool
}

// Mistakes is the error of a build that failed through faults in the user's code.
// Any other error from a Builder is a *compile.Bug.
type Mistakes struct{ diag.List }

func (m Mistakes) Error() string { return m.Text(false) }

// A Builder does each piece of work once, however many calls need it. It
// belongs to one goroutine at a time.
type Builder struct {
	opts     Options
	arch     *arch.Arch
	settings string // all in opts that can change a result, for keys
	nodes    map[*load.Package]*node
	ballast  []byte // see prepareHeap
	// workspaces are those that no worker is using.
	workspaces sync.Pool

	cc           *cc.Compiler
	carriedFiles map[string]func() *carriedFile // by path
}

// New returns a builder that has done nothing.
func New(opts Options) *Builder {
	opts.Workers = cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))
	opts.Target = target.OrDefault(opts.Target)
	opts.C.IsForeign = !opts.Target.IsHost()
	settings := fmt.Sprintf("%x %s %d %t %t %t %t %t %t %t %t %q %q", opts.Tool, opts.Target, opts.Target.Level, opts.Target.Newer != nil,
		opts.Optimize, opts.Sanitize, opts.Trace, opts.Strip, opts.Locals, opts.Verify, opts.Shared, opts.Passes.Disable, opts.Passes.Bisect)
	return &Builder{
		opts: opts, arch: arch.Of(opts.Target), settings: settings, nodes: map[*load.Package]*node{},
		workspaces: sync.Pool{New: func() any { return new(workspace) }},
		cc:         cc.New(cc.For(opts.Target, opts.C.Sysroot), opts.Cache, opts.Tool), carriedFiles: map[string]func() *carriedFile{},
	}
}

// Check finds the mistakes in the packages and all that they import.
func (b *Builder) Check(packages ...*load.Package) error {
	_, err := b.run(load.Closure(packages...), func(*load.Package) goal { return checked })
	return err
}

// Compile is like Check, but also generates code, which only the cache keeps.
func (b *Builder) Compile(packages ...*load.Package) error {
	all := load.Closure(packages...)
	results, err := b.run(all, func(*load.Package) goal { return compiled })
	if err != nil {
		return err
	}
	objects := make([]*obj.Object, len(all))
	for i, p := range all {
		objects[i] = results[p].object
	}
	_, err = b.carried(all, objects)
	return err
}

// Link returns the executable made of the packages, which are in order of initialisation.
func (b *Builder) Link(program []*load.Package) (executable []byte, err error) {
	executable, store, err := b.link(program)
	if store != nil {
		store()
	}
	return executable, err
}

// LinkTo is like Link, but gives the executable to write while it is being stored in the cache.
func (b *Builder) LinkTo(program []*load.Package, write func(executable []byte) error) error {
	executable, store, err := b.link(program)
	if err != nil {
		return err
	}
	if store != nil {
		var storing sync.WaitGroup
		storing.Go(store)
		defer storing.Wait()
	}
	return write(executable)
}

// link returns an executable and, if that is new, a function that puts it in the cache.
func (b *Builder) link(program []*load.Package) (executable []byte, store func(), err error) {
	defer catch("link", &err)
	all := load.Closure(program...)
	slot, key, isCacheable := b.programKey(program, all)
	// Only a program without C is stored under the key of its sources alone.
	if isCacheable && len(b.opts.C.Words) == 0 {
		if executable, ok := b.opts.Cache.Get(slot, key); ok {
			return executable, nil, nil
		}
	}
	objects, opts, err := b.objects(program, all)
	if err != nil {
		return nil, nil, err
	}
	set, err := b.readInputs(program, objects, b.opts.C)
	if err != nil {
		return nil, nil, err
	}
	if len(set.Libraries) > 0 || len(b.opts.C.Words) > 0 {
		key = cache.NewKey(key.Input(), string(set.Digest[:]))
		if executable, ok := b.opts.Cache.Get(slot, key); ok && isCacheable {
			return executable, nil, nil
		}
	}
	opts.Libraries, opts.Loading = set.Libraries, set.Loading
	join := link.Link
	if b.opts.Shared {
		join = link.SharedLibrary
	}
	executable, diags := join(b.arch.Link, set.Objects, opts)
	if len(diags) > 0 {
		return nil, nil, Mistakes{diags}
	}
	return executable, func() { b.opts.Cache.Put(slot, key, executable) }, nil
}

// Archive is like Link, but returns a static library for C programs.
func (b *Builder) Archive(program []*load.Package) (archive []byte, err error) {
	defer catch("link", &err)
	objects, opts, err := b.objects(program, load.Closure(program...))
	if err != nil {
		return nil, err
	}
	carried, err := b.carried(program, objects)
	if err != nil {
		return nil, err
	}
	return b.archiveWith(carried, objects, opts)
}

// objects compiles a program's packages, checks the rest of all, and says how to link them.
func (b *Builder) objects(program, all []*load.Package) ([]*obj.Object, link.Options, error) {
	b.prepareHeap(all)
	goals := map[*load.Package]goal{}
	for _, p := range program {
		goals[p] = compiled
	}
	results, err := b.run(all, func(p *load.Package) goal { return goals[p] })
	if err != nil {
		return nil, link.Options{}, err
	}
	objects, owners := make([]*obj.Object, len(program)), map[*obj.Object]*load.Package{}
	for i, p := range program {
		objects[i], owners[results[p].object] = results[p].object, p
	}
	return objects, link.Options{
		Source: func(o *obj.Object, name string) *source.File { return findSource(owners[o], name) },
		Traced: testedFiles(program),
		Strip:  b.opts.Strip,
	}, nil
}

// programKey covers all of a program's sources, so an unchanged one needs no
// other lookup. Executables are large, so each program has just one slot.
func (b *Builder) programKey(program, all []*load.Package) (slot, key cache.Key, isCacheable bool) {
	parts := []string{"program", b.settings}
	isCacheable = true
	for _, p := range all {
		parts = append(parts, b.node(p).sourceKey.Input())
		isCacheable = isCacheable && len(p.Diagnostics) == 0 && !b.mustCompile(p)
	}
	main := program[len(program)-1]
	place := []string{"program", b.settings, main.Dir}
	for _, f := range main.Files {
		place = append(place, f.Name)
	}
	return cache.NewKey(place...), cache.NewKey(parts...), isCacheable
}

// mustCompile reports whether someone wants to see the package being compiled, so that the cache will not do.
func (b *Builder) mustCompile(p *load.Package) bool {
	return b.opts.Passes.Time != nil || b.isStudied(p)
}

func (b *Builder) isStudied(p *load.Package) bool { return b.opts.Studied != nil && b.opts.Studied(p) }

// testedFiles names the files whose lines a test's report may point at.
func testedFiles(program []*load.Package) (names []string) {
	for _, p := range program {
		if p.RunsTests {
			for _, f := range p.Files {
				names = append(names, f.Name)
			}
		}
	}
	return names
}

// findSource looks among the imports too, whose code may have been inlined.
func findSource(p *load.Package, name string) *source.File {
	if p == nil {
		return nil // the object came from a file
	}
	for _, p := range slices.Backward(load.Closure(p)) {
		for _, f := range slices.Concat(p.Files, p.Assembly) {
			if f.Name == name {
				return f.File
			}
		}
	}
	return nil
}

// run reaches a goal for each of the packages, which come imports first.
func (b *Builder) run(packages []*load.Package, goalOf func(*load.Package) goal) (map[*load.Package]*result, error) {
	var workers errgroup.Group
	workers.SetLimit(b.opts.Workers)
	actions := make(map[*load.Package]func() *result, len(packages))
	for _, p := range packages {
		actions[p] = b.node(p).reach[goalOf(p)]
	}
	for _, p := range startingOrder(packages, b.opts.Workers) {
		workers.Go(func() error { actions[p](); return nil })
	}
	_ = workers.Wait() // failures are in the results

	results := make(map[*load.Package]*result, len(packages))
	failed := map[*load.Package]bool{}
	hasFailed := func(p *load.Package) bool { return failed[p] }
	var diags diag.List
	for _, p := range packages {
		r := actions[p]()
		results[p] = r
		diags = append(diags, r.independent...)
		if hasFailed(p.Replaces) || slices.ContainsFunc(p.Deps, hasFailed) {
			failed[p] = true
			continue
		}
		b.show(r)
		if r.bug != nil && len(r.independent) == 0 {
			return nil, r.bug
		}
		diags = append(diags, r.dependent...)
		failed[p] = len(r.independent)+len(r.dependent) > 0
	}
	if len(diags) > 0 {
		return nil, Mistakes{diags}
	}
	return results, nil
}

// show writes, once, what a studied package printed. Workers do not, since their order varies.
func (b *Builder) show(r *result) {
	if r.dump.Len() > 0 {
		_, _ = r.dump.WriteTo(b.opts.Passes.Dump)
	}
	if r.listing.Len() > 0 && r.object != nil { // a package that failed has only part of one
		_, _ = r.listing.WriteTo(b.opts.Listing)
	}
}

// catch turns a panic into a *compile.Bug.
func catch(stage string, err *error) {
	if cause := recover(); cause != nil {
		*err = &compile.Bug{Stage: stage, Cause: fmt.Sprint(cause), Stack: debug.Stack()}
	}
}

// node returns the actions of a package, none of which has run if it is new.
func (b *Builder) node(p *load.Package) *node {
	if n := b.nodes[p]; n != nil {
		return n
	}
	n := &node{Package: p, builder: b, sourceKey: sourceKey(p), imports: map[string]*node{}}
	n.changes = map[cache.Key]func() *change{}
	for path, dep := range p.Imports {
		n.imports[path] = b.node(dep)
	}
	n.interfaceFile = sync.OnceValue(n.findInterface)
	n.importable = sync.OnceValue(func() *check.Package { return n.readInterface(n.interfaceFile().text) })
	for g := range numGoals {
		n.reach[g] = sync.OnceValue(func() *result { return n.work(g) })
	}
	b.nodes[p] = n
	return n
}
