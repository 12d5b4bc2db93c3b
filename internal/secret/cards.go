package secret

import (
	"regexp"
	"strings"
)

// cardNumber matches a payment card's number in the groups in which it is printed.
// Without them it cannot be told from an id.
var cardNumber = regexp.MustCompile(`^(?:[2-6]\d{3}(?:[ -]\d{4}){3}|3[47]\d\d[ -]\d{6}[ -]\d{5})`)

// findCards adds the card numbers whose check digit is right, and that are no part of a longer row of figures.
func (f *finder) findCards() {
	const group = 4 // digits
	isFigure := func(i int) bool { return i >= 0 && i < len(f.text) && '0' <= f.text[i] && f.text[i] <= '9' }
	for i := 0; i+group < len(f.text); i++ {
		if gap := f.text[i+group]; gap != ' ' && gap != '-' || !isFigure(i) || !isFigure(i+group+1) || isFigure(i-1) || isFigure(i-2) {
			continue
		}
		number := cardNumber.FindString(f.after(i))
		end := i + len(number)
		continues := isFigure(end) || isFigure(end+1) && isFigure(end+2) && isFigure(end+3) && isFigure(end+group)
		if number != "" && !continues && passesLuhn(number) {
			f.add(i, end)
		}
	}
}

func passesLuhn(number string) bool {
	figures, sum := strings.NewReplacer(" ", "", "-", "").Replace(number), 0
	for i, figure := range figures {
		n := int(figure - '0')
		if (len(figures)-i)%2 == 0 {
			n = 2*n%10 + 2*n/10
		}
		sum += n
	}
	return sum%10 == 0
}
