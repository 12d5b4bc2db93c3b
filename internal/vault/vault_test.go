package vault

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"compressor/internal/db"
	"compressor/internal/ledger"
	"compressor/packer"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inMemory(t *testing.T) *Vault {
	t.Helper()
	v, err := Open(t.Context(), db.Memory)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, v.Close()) })
	return v
}

func TestATurnReplacesThoseFromItsMessageOn(t *testing.T) {
	v, s := inMemory(t), Scope{"s", ""}
	epoch := packer.Epoch{Rebuilt: true, Checkpoint: "notes", At: 4, Tail: 2, Quoted: []int{1}}
	for _, at := range []int{4, 6, 8} {
		epoch.Blocks = append(epoch.Blocks, packer.Block{At: at, Text: "block"})
		succeed(t, v.SaveTurn(t.Context(), s, ledger.Turn{At: at}, epoch, at == 4))
	}
	epoch.Blocks = []packer.Block{epoch.Blocks[0], {At: 6, Text: "retried"}}
	succeed(t, v.SaveTurn(t.Context(), s, ledger.Turn{At: 6, Tokens: 9}, epoch, false))
	wantState := func(s Scope, want State) {
		t.Helper()
		got, err := v.Load(t.Context(), s)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("Load(%v): error %v, diff (-want +got):\n%s", s, err, diff)
		}
	}
	turns := []ledger.Turn{{At: 4}, {At: 6, Tokens: 9}}
	wantState(s, State{Epoch: epoch, Turns: turns})
	wantState(Scope{"s", "reset"}, State{})

	succeed(t, v.Durably(t.Context(), "UPDATE blocks SET block = x'00'"))
	wantState(s, State{Turns: turns})
	succeed(t, v.Reset(t.Context(), Scope{"s", "reset"}))
	wantState(s, State{})
}

func TestAnOriginalIsNeverOverwrittenByAnothers(t *testing.T) {
	v, s := inMemory(t), Scope{"s", ""}
	first := Original{Handle: "#r00000000", CallID: "a", Tool: "exec", Time: 5, Saved: 7, Text: "first", Copy: Digest(0, "f")}
	succeed(t, v.Keep(t.Context(), s, first))
	succeed(t, v.Keep(t.Context(), s, first))
	if err := v.Keep(t.Context(), s, Original{Handle: first.Handle, CallID: "b", Text: "second"}); err == nil {
		t.Error("another call's original was accepted under the same handle")
	}
	succeed(t, v.Reset(t.Context(), Scope{"s", "reset"}))
	for scope, want := range map[Scope]Original{s: first, {"s", "reset"}: {}, {"other", ""}: {}} {
		if got, _, err := v.Original(t.Context(), scope, first.Handle); got != want || err != nil {
			t.Errorf("Original in %v = %+v, %v; want %+v", scope, got, err, want)
		}
	}
}
