package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestKeysKeepTheirInputsApart(t *testing.T) {
	if NewKey("ab", "c") == NewKey("a", "bc") || NewKey("a") == NewKey("a", "") {
		t.Error("different lists have one key")
	}
}

func TestEntriesOfOneSlotDisplaceEachOther(t *testing.T) {
	c, slot := Open(t.TempDir()), NewKey("slot")
	c.Put(slot, NewKey("old"), []byte("old"))
	c.Put(slot, NewKey("new"), []byte("new"))
	if data, ok := c.Get(slot, NewKey("new")); !ok || string(data) != "new" {
		t.Errorf("got %q, %t", data, ok)
	}
	if data, ok := c.Get(slot, NewKey("old")); ok {
		t.Errorf("got %q under a key that was displaced", data)
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	c, key := Open(t.TempDir()), NewKey("key")
	c.Put(key, key, []byte("some data"))
	entry, err := os.ReadFile(c.path(key))
	must(t, err)
	for i := range entry {
		flipped := slices.Clone(entry)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, entry[:i], entry[i+1:]} {
			must(t, os.WriteFile(c.path(key), damaged, 0o666))
			if data, ok := c.Get(key, key); ok {
				t.Fatalf("got %q from %q", data, damaged)
			}
		}
	}
}

func TestTrimKeepsWhatIsInUseAndWhatIsNotOurs(t *testing.T) {
	dir, used, unused := t.TempDir(), NewKey("used"), NewKey("unused")
	c, foreign := Open(dir), filepath.Join(dir, "notes")
	c.Put(used, used, nil)
	c.Put(unused, unused, nil)
	must(t, os.WriteFile(foreign, nil, 0o666))
	longAgo := time.Now().Add(-2 * unusedFor)
	for _, path := range []string{c.path(used), c.path(unused), foreign, filepath.Join(dir, trimStamp)} {
		must(t, os.Chtimes(path, longAgo, longAgo))
	}
	c.Get(used, used)
	Open(dir).Put(NewKey(), NewKey(), nil)

	_, hasUsed := c.Get(used, used)
	_, hasUnused := c.Get(unused, unused)
	if _, err := os.Stat(foreign); !hasUsed || hasUnused || err != nil {
		t.Errorf("kept the used entry: %t; the unused one: %t; the foreign file: %v", hasUsed, hasUnused, err)
	}
}

func TestUnpackMendsItsCopy(t *testing.T) {
	c, key, tree := Open(t.TempDir()), NewKey(), fstest.MapFS{"a/b.ww": {Data: []byte("true")}}
	path := filepath.Join(c.TreeDir(key), "a/b.ww")
	must(t, c.Unpack(key, tree))
	must(t, c.publish(path, 0o666, []byte("fake")))
	must(t, c.Unpack(key, tree))
	if data, err := os.ReadFile(path); string(data) != "true" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestUnpackedFilesAreOlderThanAnyProgram(t *testing.T) {
	c, key, built := Open(t.TempDir()), NewKey(), time.Now().Add(-time.Hour)
	must(t, c.Unpack(key, fstest.MapFS{"a.ww": {}}))
	info, err := os.Stat(filepath.Join(c.TreeDir(key), "a.ww"))
	must(t, err)
	if !info.ModTime().Before(built) {
		t.Errorf("the file is dated %v", info.ModTime())
	}
}

func TestOnlyWhatTheCacheMadeIsRemoved(t *testing.T) {
	const digits = "0123456789abcdef0123456789abcdef"
	key := NewKey("key")
	for name, remove := range map[string]func(*Cache) error{
		"clean": (*Cache).Clean,
		"trim":  func(c *Cache) error { return c.removeUnusedSince(time.Now().Add(time.Hour)) },
	} {
		c := Open(t.TempDir())
		c.Put(key, key, []byte("data"))
		must(t, c.Unpack(key, fstest.MapFS{"a/a.ww": {}, "b/b.ww": {}}))
		must(t, os.WriteFile(c.path(key)+partialSuffix, []byte("da"), 0o666))
		foreign := []string{
			".ww1-notes", "ww1-" + digits, "ww1-" + digits + "-std/a.jpg", "ww1-" + digits + ".txt", "ww1-1914",
			"ww1-photos/a.jpg", trimStamp, filepath.Base(c.TreeDir(key)) + "/a/mine.ww",
		}
		for _, name := range foreign {
			path := filepath.Join(c.dir, name)
			must(t, os.MkdirAll(filepath.Dir(path), 0o777))
			must(t, os.WriteFile(path, []byte("a text that is longer than the trailer of an entry"), 0o666))
		}
		must(t, remove(c))
		var left []string
		must(t, fs.WalkDir(os.DirFS(c.dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				left = append(left, path)
			}
			return err
		}))
		slices.Sort(left)
		slices.Sort(foreign)
		if !slices.Equal(left, foreign) {
			t.Errorf("%s left %q, want %q", name, left, foreign)
		}
	}
}
