package main

import (
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv(workerVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestBothSidesDoTheSameWork(t *testing.T) {
	t.Setenv("WWCACHE", t.TempDir())
	var table strings.Builder
	if err := (comparison{rounds: 1, size: 2000}).report(&table, nil); err != nil {
		t.Fatal(err)
	}
	if rows := strings.Count(table.String(), "\n| `"); rows != len(workloads()) {
		t.Errorf("%d rows for %d workloads", rows, len(workloads()))
	}
}
