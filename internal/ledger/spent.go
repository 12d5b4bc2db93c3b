package ledger

// Spent is what a session's model-written notes have cost, as the host reported it.
type Spent struct {
	Calls   int     `json:"calls"`
	Failed  int     `json:"failed"` // those of them that gave nothing of use
	Input   int     `json:"inputTokens"`
	Output  int     `json:"outputTokens"`
	Dollars float64 `json:"dollars"` // 0 if the host knows no price
}

// SavingWithNotes is [Bill.Saving] with the notes counted at the prices of the session's own model.
func (b *Bill) SavingWithNotes() float64 {
	with := Bill{Ours: b.Ours, Builtin: b.Builtin}
	with.Ours.Cost += float64(b.Notes.Input) + b.Prices.Output*float64(b.Notes.Output)
	return with.Saving()
}
