package load

import (
	"testing"
	"testing/fstest"
)

func TestLibraryWithoutItsRuntime(t *testing.T) {
	l := New(Config{Dir: t.TempDir(), Library: fstest.MapFS{}, LibraryDir: "/empty"})
	const want = "the library in /empty has no package rt"
	if diags := l.libraryPackage("rt").Diagnostics; len(diags) != 1 || diags[0].Message != want {
		t.Errorf("got %d diagnostics, want only %q", len(diags), want)
	}
}
