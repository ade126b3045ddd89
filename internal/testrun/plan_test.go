package testrun

import (
	"strings"
	"testing"
	"testing/fstest"

	"ww/internal/load"
)

// describePlan gives each suite's path and the IDs that it would run.
func describePlan(t *testing.T, selection Selection, arguments ...string) string {
	library := fstest.MapFS{}
	for name, text := range map[string]string{
		"b/a_test.ww":         "package b_test; @test fn outside() void = void;",
		"b/m.ww":              "package b; @test fn second() void = void; fn plain() void = void; @test fn also() void = void;",
		"b/c_test.ww":         "package b; @test fn first() void = void;",
		"b/d_windows_test.ww": "package b; @test fn elsewhere() void = void;",
		"a/a.ww":              "package a; import b;",
		"a/z/z_test.ww":       "package z; @test fn first() void = void;",
	} {
		library[name] = &fstest.MapFile{Data: []byte(text)}
	}
	loader := load.New(load.Config{Dir: t.TempDir(), Library: library, LibraryDir: "/std", Testing: true})
	targets, err := loader.Targets(arguments...)
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, s := range NewPlan(loader, targets, selection).Suites {
		words = append(words, s.Path()+":")
		for _, index := range s.Selected {
			words = append(words, s.Tests[index].ID)
		}
	}
	return strings.Join(words, " ")
}

func TestPlan(t *testing.T) {
	for _, c := range []struct{ arguments, globs, want string }{
		{"std", "", "a: a.z: a.z.first b: b.first b.second b.also b_test.outside"},
		{"a", "", "a:"},
		{"b a.z b", "first", "a.z: a.z.first b: b.first"},
		{"b", "*_test.* a??o al*", "b: b.also b_test.outside"},
		{"b", "b.[!f]*", "b: b.second b.also"},
		{"b", "firs b", "b:"},
	} {
		if got := describePlan(t, Selection{Globs: strings.Fields(c.globs)}, strings.Fields(c.arguments)...); got != c.want {
			t.Errorf("%s with filters %q: got %q, want %q", c.arguments, c.globs, got, c.want)
		}
	}
}

func TestAShardDoesNotDependOnOtherTests(t *testing.T) {
	tests := make([]Test, 200)
	for i := range tests {
		tests[i].ID = "p." + strings.Repeat("t", i)
	}
	for shard := range uint64(4) {
		s := Selection{Shard: shard + 1, Shards: 4}
		chosen := s.choose(tests)
		if len(chosen) < 30 || len(chosen) > 70 {
			t.Errorf("shard %d has %d of %d tests", s.Shard, len(chosen), len(tests))
		}
		for _, index := range chosen {
			if len(s.choose(tests[index:index+1])) != 1 {
				t.Errorf("%s moves out of shard %d when it is alone", tests[index].ID, s.Shard)
			}
		}
	}
}
