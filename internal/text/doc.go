// Package text takes plain text apart, in any script. It knows nothing of messages or sessions.
//
//   - [Sentences] and [Clip] cut it where a reader would.
//   - [Terms] gives the words that search matches.
//   - [Dates] finds the times that it speaks of.
//   - [Tokens] counts what it costs a model.
package text
