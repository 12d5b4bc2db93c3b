package text

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The classes of words. Each is a pattern that matches one such word. Their letters
// mean nothing, and only have to differ.
const (
	smallNumber   pattern = "a" // "8", of one or two digits
	numberWord    pattern = "b" // "three"
	ordinalNumber pattern = "c" // "8th"
	ordinalWord   pattern = "d" // "first"
	yearNumber    pattern = "e" // "2023"

	monthName   pattern = "f" // its value is 1 for January
	maybeMay    pattern = "g" // "may" in lower case, which is more often the verb
	monthNumber pattern = "h" // "5月", or the month in "2023-05-08"
	weekdayName pattern = "i" // 0 for Monday
	seasonName  pattern = "j" // 1 for spring
	relativeDay pattern = "k" // -1 for "yesterday"
	weekendWord pattern = "l"
	partOfDay   pattern = "m" // "night"

	dayUnit   pattern = "n"
	weekUnit  pattern = "o"
	monthUnit pattern = "p"
	yearUnit  pattern = "q"

	lastOrThis   pattern = "r" // -1 for "last", 0 for "this"
	calendarLast pattern = "s" // the same where it always counts whole weeks: "上周二" is in last week
	agoAfter     pattern = "t" // "ago"
	agoBefore    pattern = "u" // "hace"
	sinceBefore  pattern = "v" // "since"
	sinceAfter   pattern = "w" // "以来"
	inWord       pattern = "x" // "in", "on"
	beforeWord   pattern = "y"
	endWord      pattern = "z" // "fin", as in "fin de semana"
	notPast      pattern = "A" // shows that its neighbour is no past time: "next", "every", "ms"

	filler      pattern = "B" // "of", "the", a comma: left out
	punctuation pattern = "C" // also stands at the end of the text
	dateEdge    pattern = "D" // keeps the parts of "2023-05-08" from joining the words around it
	otherWord   pattern = "E"
)

// A dateWord is a word as the rules see it.
type dateWord struct {
	class pattern
	value int
}

// isAny reports whether the word is of one of the classes, which are joined with +.
func (w dateWord) isAny(classes pattern) bool {
	return strings.Contains(string(classes), string(w.class))
}

// countedMonths is the value of a month unit that only counts: "3个月" is three months, and "3月" is March.
const countedMonths = 1

// dateVocabulary lists the words of each class and value, in lower case.
var dateVocabulary = []struct {
	class pattern
	value int
	words string
}{
	{monthName, 1, "january jan enero januar"},
	{monthName, 2, "february feb febrero februar"},
	{monthName, 3, "march mar marzo märz"},
	{monthName, 4, "april apr abril"},
	{monthName, 5, "mayo mai"},
	{monthName, 6, "june jun junio juni"},
	{monthName, 7, "july jul julio juli"},
	{monthName, 8, "august aug agosto"},
	{monthName, 9, "september sep sept septiembre"},
	{monthName, 10, "october oct octubre oktober"},
	{monthName, 11, "november nov noviembre"},
	{monthName, 12, "december dec diciembre dezember"},
	{maybeMay, 5, "may"},
	{weekdayName, 0, "monday lunes montag 周一 星期一 月曜 월요일"},
	{weekdayName, 1, "tuesday martes dienstag 周二 星期二 火曜 화요일"},
	{weekdayName, 2, "wednesday miércoles mittwoch 周三 星期三 水曜 수요일"},
	{weekdayName, 3, "thursday jueves donnerstag 周四 星期四 木曜 목요일"},
	{weekdayName, 4, "friday viernes freitag 周五 星期五 金曜 금요일"},
	{weekdayName, 5, "saturday sábado samstag 周六 星期六 土曜 토요일"},
	{weekdayName, 6, "sunday domingo sonntag 周日 星期天 星期日 日曜 일요일"},
	{seasonName, 1, "spring primavera frühling 春 봄"},
	{seasonName, 2, "summer verano sommer 夏 여름"},
	{seasonName, 3, "autumn fall otoño herbst 秋 가을"},
	{seasonName, 4, "winter invierno 冬 겨울"},
	{relativeDay, -2, "anteayer vorgestern 前天 一昨日 おととい 그저께"},
	{relativeDay, -1, "yesterday ayer anoche gestern 昨天 昨晚 昨夜 昨晩 어젯밤 昨日 어제"},
	{relativeDay, 0, "today tonight hoy heute 今天 今早 今晚 今朝 今夜 今日 오늘"},
	{lastOrThis, -1, "last past pasado pasada letzte letzten letztes letzter"},
	{lastOrThis, 0, "this este esta diese diesen dieses"},
	{calendarLast, -1, "上 上个 先 去 昨 지난 작"},
	{calendarLast, 0, "这 这个 本 今 이번"},
	{numberWord, 1, "a an one un una einem einer 一 한"},
	{numberWord, 2, "two couple dos zwei 二 两 두"},
	{numberWord, 3, "three few tres drei 三 세"},
	{numberWord, 4, "four cuatro vier 四 네"},
	{numberWord, 5, "five cinco fünf 五"},
	{numberWord, 6, "six seis sechs 六"},
	{numberWord, 7, "seven siete sieben 七"},
	{numberWord, 8, "eight ocho acht 八"},
	{numberWord, 9, "nine nueve neun 九"},
	{numberWord, 10, "ten diez zehn 十"},
	{numberWord, 11, "eleven 十一"},
	{numberWord, 12, "twelve 十二"},
	{ordinalWord, 1, "first primera erste ersten 第一"},
	{ordinalWord, 2, "second segunda zweite 第二"},
	{ordinalWord, 3, "third tercera dritte 第三"},
	{ordinalWord, 4, "fourth cuarta vierte 第四"},
	{dayUnit, 0, "day days día días tag tagen 天 日 号 일"},
	{weekUnit, 0, "week weeks semana semanas woche wochen 周 星期 个星期 週 週間 주"},
	{monthUnit, 0, "month months mes meses monat monaten 月 월 달"},
	{monthUnit, countedMonths, "个月 ヶ月 か月 개월"},
	{yearUnit, 0, "year years año años jahr jahren 年 년"},
	{agoAfter, 0, "ago 前 전"},
	{agoBefore, 0, "hace vor"},
	{inWord, 0, "in on during from early late mid en im am"},
	{sinceBefore, 0, "since desde seit 自从"},
	{sinceAfter, 0, "以来 以降 부터 이후"},
	{weekendWord, 0, "weekend weekends wochenende finde 周末 週末 주말"},
	{endWord, 0, "fin"},
	{partOfDay, 0, "night evening afternoon morning noche tarde mañana nacht"},
	{beforeWord, 0, "before"},
	{notPast, 0, "next every próximo nächsten nächstes jeden 每 下 毎 ms bytes tokens lines files rows seconds"},
	{filler, 0, "of the de del 的 の"},
}

var dateLexicon = func() map[string]dateWord {
	lexicon := map[string]dateWord{}
	for _, row := range dateVocabulary {
		for word := range strings.FieldsSeq(row.words) {
			lexicon[word] = dateWord{row.class, row.value}
		}
	}
	return lexicon
}()

// firstCJK is where the scripts begin that put no spaces between words.
const firstCJK = '\u2e80'

// dateWords returns the words of text, less fillers, and punctuation at the end.
func dateWords(text string) []dateWord {
	words, _ := locateDateWords(text)
	return words
}

// locateDateWords is dateWords that also says where they lie: word i is within text[ends[i]:ends[i+1]].
func locateDateWords(text string) (words []dateWord, ends []int) {
	ends = []int{0}
	length := len(text)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		word := dateWord{class: otherWord}
		switch {
		case r == ',' || unicode.IsSpace(r):
			word.class = filler
		case unicode.IsPunct(r):
			word.class = punctuation
		case r >= firstCJK:
			word, size = unspacedWord(text, size)
		case unicode.IsDigit(r):
			size = wordLen(text)
			words, word.class = append(words, numberWords(text[:size])...), filler
		case unicode.IsLetter(r):
			size = wordLen(text)
			word = spacedWord(text[:size])
		}
		text = text[size:]

		switch last := len(words) - 1; {
		case word.class == filler:
		case word.class == monthUnit && word.value != countedMonths && r >= firstCJK && last >= 0 && words[last].isAny(smallNumber+numberWord):
			words[last].class = monthNumber
		default:
			words = append(words, word)
		}
		for len(ends) <= len(words) {
			ends = append(ends, length-len(text))
		}
	}
	return append(words, dateWord{class: punctuation}), append(ends, length)
}

func spacedWord(word string) dateWord {
	if word == "May" {
		return dateWord{monthName, 5}
	}
	if known, ok := dateLexicon[strings.ToLower(word)]; ok {
		return known
	}
	return dateWord{class: otherWord}
}

// unspacedWord returns the longest known word that text starts with and its size
// in bytes, or else the first character.
func unspacedWord(text string, firstSize int) (word dateWord, size int) {
	const longest = len("个星期")
	for size = min(len(text), longest); size >= firstSize; size-- {
		if known, ok := dateLexicon[text[:size]]; ok {
			return known, size
		}
	}
	return dateWord{class: otherWord}, firstSize
}

// wordLen returns the size of the word that text starts with. A mark before a digit
// belongs to it, which keeps versions, addresses and dates in one word.
func wordLen(text string) int {
	for i, r := range text {
		joins := strings.ContainsRune(".:/-_", r) && i+1 < len(text) && '0' <= text[i+1] && text[i+1] <= '9'
		if r >= firstCJK || !joins && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return i
		}
	}
	return len(text)
}

var (
	ordinalDigits = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th)$`)
	yearFirstDate = regexp.MustCompile(`^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:T.*)?$`)
	dayFirstDate  = regexp.MustCompile(`^(\d\d?)\.(\d\d?)\.(\d{4})$`)
)

// numberWords reads a word that starts with a digit. A whole date gives several words.
func numberWords(word string) []dateWord {
	const firstYear, lastYear = 1970, 2039 // other numbers are more likely ports or sizes
	switch n, err := strconv.Atoi(word); {
	case err == nil && len(word) <= 2:
		return []dateWord{{smallNumber, n}}
	case err == nil && firstYear <= n && n <= lastYear:
		return []dateWord{{yearNumber, n}}
	}
	value := func(digits string) int {
		n, _ := strconv.Atoi(digits)
		return n
	}
	date := func(year, month, day string) []dateWord {
		edge := dateWord{class: dateEdge}
		return []dateWord{edge, {yearNumber, value(year)}, {monthNumber, value(month)}, {smallNumber, value(day)}, edge}
	}
	if m := ordinalDigits.FindStringSubmatch(word); m != nil {
		return []dateWord{{ordinalNumber, value(m[1])}}
	}
	if m := yearFirstDate.FindStringSubmatch(word); m != nil {
		return date(m[1], m[2], m[3])
	}
	if m := dayFirstDate.FindStringSubmatch(word); m != nil {
		return date(m[3], m[2], m[1])
	}
	return []dateWord{{class: otherWord}}
}
