package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// A worker's environment says where its records go, and what they must bear.
const (
	recordsVariable = "WWTEST_RECORDS"
	nonceVariable   = "WWTEST_NONCE"
	idVariable      = "WWTEST_ID"
)

// A verdict is a worker's judgement of its case.
type verdict struct {
	Outcome Outcome `json:"outcome,omitempty"`
	Reason  string  `json:"reason,omitempty"`
	// Needs is the tool for lack of which the case was skipped.
	Needs string `json:"needs,omitempty"`
}

type event string

const (
	started  event = "start"
	finished event = "finish"
)

// A record is one line of JSON from a worker.
type record struct {
	Event event  `json:"event"`
	Nonce string `json:"nonce"`
	ID    string `json:"id"`
	verdict
}

// recorded is the worker's side: it calls judge between the two records.
func recorded(judge func() verdict) error {
	path, r := os.Getenv(recordsVariable), record{Event: started, Nonce: os.Getenv(nonceVariable), ID: os.Getenv(idVariable)}
	for _, name := range []string{recordsVariable, nonceVariable, idVariable} {
		os.Unsetenv(name)
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	records := json.NewEncoder(f)
	if err := records.Encode(r); err != nil {
		return err
	}
	r.Event, r.verdict = finished, judge()
	return records.Encode(r)
}

// readVerdict is the supervisor's side: it accepts exactly those two records.
func readVerdict(path, nonce, id string) (verdict, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return verdict{}, err
	}
	seen := map[event]bool{}
	var r record
	for line := range bytes.Lines(data) {
		r = record{}
		switch err := json.Unmarshal(line, &r); {
		case err != nil || !r.isWellFormed():
			return verdict{}, fmt.Errorf("malformed record: %q", line)
		case r.Nonce != nonce:
			return verdict{}, fmt.Errorf("stale record, from another run: %q", line)
		case r.ID != id:
			return verdict{}, fmt.Errorf("record of another case: %q", line)
		case seen[r.Event]:
			return verdict{}, fmt.Errorf("duplicate record: %q", line)
		case r.Event == finished && !seen[started]:
			return verdict{}, errors.New("missing record of the start")
		}
		seen[r.Event] = true
	}
	if !seen[finished] {
		return verdict{}, errors.New("missing record of the verdict")
	}
	return r.verdict, nil
}

func (r record) isWellFormed() bool {
	switch r.Outcome {
	case Pass, Fail, Skip, Error:
		return r.Event == finished
	}
	return r.Event == started && r.verdict == verdict{}
}
