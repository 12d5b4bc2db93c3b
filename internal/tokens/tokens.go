// Package tokens counts the tokens of text, offline.
package tokens

import (
	"sync"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

var o200k = sync.OnceValue(func() *tiktoken.Tiktoken {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	enc, err := tiktoken.GetEncoding("o200k_base")
	if err != nil {
		panic(err)
	}
	return enc
})

// Warm loads the vocabulary ahead of the first Count.
func Warm() { o200k() }

// Count returns the number of o200k_base tokens in text.
func Count(text string) int { return len(o200k().EncodeOrdinary(text)) }
