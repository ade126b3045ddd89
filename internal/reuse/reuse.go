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

// Zeroed returns n zero elements, in the storage of s if they fit.
func Zeroed[T any](s []T, n int) []T {
	s = Dirty(s, n)
	clear(s)
	return s
}
