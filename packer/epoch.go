package packer

import (
	"strings"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// checkpointVersion is raised when checkpoints improve, so that every session
// rebuilds once, or when the JSON of an [Epoch] changes its meaning.
const checkpointVersion = 1

// An Epoch is the stretch from one rebuild to the next. The zero Epoch passes
// the whole history through.
//
// Its caller keeps it between turns, as JSON. It is derived from the session, so
// one that is lost or out of date costs only a rebuild.
type Epoch struct {
	Rebuilt bool   `json:"rebuilt"`
	Lines   []Line `json:"lines"`  // the checkpoint
	Tokens  int    `json:"tokens"` // of the checkpoint, as a message
	Quoted  []int  `json:"quoted"` // the spans that it holds
	Kept    Kept   `json:"kept"`

	At   int `json:"at"`   // the number of messages at the rebuild; they lose their thinking
	Tail int `json:"tail"` // the first message that is sent whole

	Allowance   int `json:"allowance"`   // tokens that the budget left for the checkpoint and its tail
	OpeningSize int `json:"openingSize"` // tokens that they took

	History uint32 `json:"history"` // by which a rewritten history is noticed
	Inputs  uint32 `json:"inputs"`  // by which a change of the pins or the analysis is noticed
	Handles bool   `json:"handles"` // it offers handles

	Stubs     []Stub `json:"stubs,omitempty"`     // in the order of their messages
	ClearedAt int    `json:"clearedAt,omitempty"` // the number of messages at the last clearing

	Blocks []Block `json:"-"`
}

// Kept counts what a checkpoint holds.
type Kept struct {
	Rules        int `json:"rules"`
	RulesLeftOut int `json:"rulesLeftOut"`
	OpenItems    int `json:"openItems"`
	Messages     int `json:"messages"` // quoted whole or in part
	Files        int `json:"files"`
}

// Sentence tells the user what was kept, beside a tail of some messages.
func (k Kept) Sentence(tail int) string {
	var listed strings.Builder
	for i, noun := range []string{"rule", "open item", "file"} {
		if n := []int{k.Rules, k.OpenItems, k.Files}[i]; n > 0 {
			listed.WriteString(text.Counted(n, noun) + ", ")
		}
	}
	return "Kept " + listed.String() + "quotes from " + text.Counted(k.Messages, "earlier message") +
		" and the last " + text.Counted(tail, "message") + ". The rest stays searchable."
}

// A Block is the [RANKED] message of one turn.
type Block struct {
	At     int    `json:"at"` // the message that it goes before
	Lines  []Line `json:"lines"`
	Tokens int    `json:"tokens"` // as a message
	Quoted []int  `json:"quoted"` // spans
	Prompt uint32 `json:"prompt"` // a checksum of the prompt that it answers
}

// Checkpoint returns the checkpoint's text, which is empty while the history passes through.
func (e Epoch) Checkpoint() string { return Print(e.Lines) }

// Text returns the block's text.
func (b Block) Text() string { return Print(b.Lines) }

// IsSound reports whether an epoch's positions fit together, as those of one that was imported may not.
func (e Epoch) IsSound() bool {
	last := e.At - 1
	for _, b := range e.Blocks {
		if b.At <= last {
			return false
		}
		last = b.At
	}
	return 0 <= e.Tail && e.Tail <= e.At
}

// tokensOf returns the size of some lines as one message.
func tokensOf(lines []Line) int { return text.Tokens(Print(lines)) + chat.Framing }
