// Package secret masks credentials in text.
package secret

import "regexp"

var key = regexp.MustCompile(`\b(sk-|ghp_|xoxb-|AKIA)[\w-]{16,}`)

// Mask replaces each credential in text with "[secret]".
func Mask(text string) string { return key.ReplaceAllString(text, "[secret]") }
