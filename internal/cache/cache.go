// Package cache keeps the results of builds, under keys made from their inputs.
//
// An entry is one file, which appears all at once by being renamed into place.
// It ends with its key and a checksum, and both are verified on every read. The
// cache is only ever an aid: whatever goes wrong with it is a miss.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	// unusedFor is how long an entry is kept after its last use.
	unusedFor = 5 * 24 * time.Hour
	// The time of use is recorded, and the cache is trimmed, only this often.
	useInterval  = time.Hour
	trimInterval = 24 * time.Hour

	// The names in the cache are the prefix, 32 hexadecimal digits, and for all but entries a suffix.
	prefix        = "ww1-"
	treeSuffix    = "-std"
	partialSuffix = ".partial"
	trimStamp     = prefix + "trimmed"

	trailerSize = len(Key{}) + crc32.Size
)

// A Key is a hash of everything that a result depends on.
type Key [sha256.Size]byte

// NewKey returns the key of a list of inputs. No two lists have the same key.
func NewKey(inputs ...string) Key {
	var text []byte
	for _, input := range inputs {
		text = append(binary.AppendUvarint(text, uint64(len(input))), input...)
	}
	return sha256.Sum256(text)
}

// Input returns the key as an input to another.
func (k Key) Input() string { return string(k[:]) }

// A Cache is a directory of entries, which processes may share. A nil Cache holds nothing.
type Cache struct {
	dir     string
	prepare sync.Once
}

// Open returns the cache in a directory, which is made when first needed.
// Without a directory it returns nil.
func Open(dir string) *Cache {
	if dir == "" {
		return nil
	}
	return &Cache{dir: dir}
}

func (c *Cache) path(slot Key) string {
	return filepath.Join(c.dir, prefix+hex.EncodeToString(slot[:16]))
}

// Get returns the data that was put in the slot, if it was put there with this key.
// The slot is usually the key; results that share a slot displace each other.
func (c *Cache) Get(slot, key Key) (data []byte, ok bool) {
	if c == nil {
		return nil, false
	}
	path := c.path(slot)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	entry, err := os.ReadFile(path)
	data, stored, ok := decode(entry)
	if err != nil || !ok || stored != key {
		return nil, false
	}
	markUsed(path, info)
	return data, true
}

// decode returns what an entry holds, if its checksum is right.
func decode(entry []byte) (data []byte, key Key, ok bool) {
	size := len(entry) - trailerSize
	if size < 0 {
		return nil, Key{}, false
	}
	data = entry[:size:size]
	key = Key(entry[size:])
	return data, key, bytes.Equal(entry[size:], trailer(key, data))
}

func trailer(key Key, parts ...[]byte) []byte {
	var sum uint32
	for _, part := range parts {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return binary.LittleEndian.AppendUint32(key[:], sum)
}

func markUsed(path string, info fs.FileInfo) {
	if now := time.Now(); now.Sub(info.ModTime()) > useInterval {
		_ = os.Chtimes(path, now, now) // at worst the entry is trimmed early
	}
}

// Put stores in a slot, if it can, the data that is made of the parts.
func (c *Cache) Put(slot, key Key, parts ...[]byte) {
	if c != nil {
		c.prepare.Do(c.createAndTrim)
		_ = c.publish(c.path(slot), 0o666, append(slices.Clip(parts), trailer(key, parts...))...)
	}
}

// TreeDir returns where Unpack puts the tree with the key.
func (c *Cache) TreeDir(key Key) string {
	if c == nil {
		return "/std"
	}
	return c.path(key) + treeSuffix
}

// Unpack makes sure that TreeDir holds a true copy of a tree of files, for other programs to read.
func (c *Cache) Unpack(key Key, tree fs.FS) error {
	if c == nil {
		return errors.New("there is no cache directory: set WWCACHE or HOME")
	}
	top := c.TreeDir(key)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(top, name)
		if entry.IsDir() {
			return os.MkdirAll(path, 0o777)
		}
		want, err := fs.ReadFile(tree, name)
		if have, readErr := os.ReadFile(path); err != nil || readErr == nil && bytes.Equal(have, want) {
			return err
		}
		if err := c.publish(path, 0o444, want); err != nil {
			return err
		}
		// A debugger warns of a source that is newer than the program.
		return os.Chtimes(path, time.Time{}, time.Unix(0, 0))
	})
	if info, statErr := os.Stat(top); statErr == nil {
		markUsed(top, info)
	}
	return err
}
