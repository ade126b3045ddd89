// Package reuse sizes the scratch slices that a stage keeps from one function
// to the next.
package reuse

// Dirty returns n elements of any value, in the storage of s if they fit.
func Dirty[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/2)
	}
	return s[:n]
}

// Roomy returns s, with twice the capacity if it is nearly full. Append alone
// grows a long slice by a quarter, and so copies it several times as often.
func Roomy[T any](s []T) []T {
	if len(s) <= cap(s)-cap(s)/8 {
		return s
	}
	return append(make([]T, 0, 2*cap(s)), s...)
}

// Zeroed returns n zero elements, in the storage of s if they fit.
func Zeroed[T any](s []T, n int) []T {
	s = Dirty(s, n)
	clear(s)
	return s
}

// Cell returns an element of a table that grows, with zeros, as needed.
func Cell[T any, Index ~uint32](table *[]T, i Index) *T {
	if int(i) >= len(*table) {
		grow(table, int(i))
	}
	return &(*table)[i]
}

func grow[T any](table *[]T, i int) { *table = append(Roomy(*table), make([]T, i+32-len(*table))...) }

// An Arena hands out slices that are all given up together. The zero value is ready.
type Arena[T any] struct{ slab []T }

// Take returns an empty slice with room for n elements, which have any value.
func (a *Arena[T]) Take(n int) []T {
	if len(a.slab)+n > cap(a.slab) {
		a.slab = make([]T, 0, 2*cap(a.slab)+n)
	}
	at := len(a.slab)
	a.slab = a.slab[:at+n]
	return a.slab[at : at : at+n]
}

// Reset lets the storage of the slices that were taken be taken again.
func (a *Arena[T]) Reset() { a.slab = a.slab[:0] }
