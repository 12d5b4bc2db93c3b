package text

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word's class and value. The classes are:
//
//	n digits   c number word   o "8th"     f "first"   y year digits
//	M month    m "may"         W weekday   S season    D "yesterday"
//	L "last"   l calendar "last"   A "ago"   B "hace"   P "in"   x "next"
//	d day      w week          t month     z year      . stop      ? other
//	E weekend  F "fin"         N "night"   b "before"  U "以来"   P with value 1 "since"
type token struct {
	class byte
	value int
}

// lexicon is read from rows of a class, a first value and words. A space
// raises the value by one, and a comma separates words of one value.
var lexicon = func() map[string]token {
	const rows = `M 1 january,jan,enero,januar february,feb,febrero,februar march,mar,marzo,märz april,apr,abril mayo,mai june,jun,junio,juni july,jul,julio,juli august,aug,agosto september,sep,sept,septiembre october,oct,octubre,oktober november,nov,noviembre december,dec,diciembre,dezember
m 5 may
W 0 monday,lunes,montag,周一,星期一,月曜,월요일 tuesday,martes,dienstag,周二,星期二,火曜,화요일 wednesday,miércoles,mittwoch,周三,星期三,水曜,수요일 thursday,jueves,donnerstag,周四,星期四,木曜,목요일 friday,viernes,freitag,周五,星期五,金曜,금요일 saturday,sábado,samstag,周六,星期六,土曜,토요일 sunday,domingo,sonntag,周日,星期天,星期日,日曜,일요일
S 1 spring,primavera,frühling,春,봄 summer,verano,sommer,夏,여름 autumn,fall,otoño,herbst,秋,가을 winter,invierno,冬,겨울
D -2 anteayer,vorgestern,前天,一昨日,おととい,그저께 yesterday,ayer,anoche,gestern,昨天,昨晚,昨夜,昨晩,어젯밤,昨日,어제 today,tonight,hoy,heute,今天,今早,今晚,今朝,今夜,今日,오늘
L -1 last,past,pasado,pasada,letzte,letzten,letztes,letzter this,este,esta,diese,diesen,dieses
l -1 上,上个,先,去,昨,지난,작 这,这个,本,今,이번
c 1 a,an,one,un,una,einem,einer,一,한 two,couple,dos,zwei,二,两,두 three,few,tres,drei,三,세 four,cuatro,vier,四,네 five,cinco,fünf,五 six,seis,sechs,六 seven,siete,sieben,七 eight,ocho,acht,八 nine,nueve,neun,九 ten,diez,zehn,十 eleven,十一 twelve,十二
f 1 first,primera,erste,ersten,第一 second,segunda,zweite,第二 third,tercera,dritte,第三 fourth,cuarta,vierte,第四
d 0 day,days,día,días,tag,tagen,天,日,号,일
w 0 week,weeks,semana,semanas,woche,wochen,周,星期,个星期,週,週間,주
t 0 month,months,mes,meses,monat,monaten,月,월,달
t 1 个月,ヶ月,か月,개월
z 0 year,years,año,años,jahr,jahren,年,년
A 0 ago,前,전
B 0 hace,vor
P 0 in,on,during,from,early,late,mid,en,im,am since,desde,seit,自从
U 0 以来,以降,부터,이후
E 0 weekend,weekends,wochenende,finde,周末,週末,주말
F 0 fin
N 0 night,evening,afternoon,morning,noche,tarde,mañana,nacht
b 0 before
x 0 next,every,próximo,nächsten,nächstes,jeden,每,下,毎,ms,bytes,tokens,lines,files,rows,seconds
_ 0 of,the,de,del,的,の`
	words := map[string]token{}
	for row := range strings.Lines(rows) {
		fields := strings.Fields(row)
		first, _ := strconv.Atoi(fields[1])
		for i, group := range fields[2:] {
			for word := range strings.SplitSeq(group, ",") {
				words[word] = token{fields[0][0], first + i}
			}
		}
	}
	return words
}()

var numeric = regexp.MustCompile(`^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)(?:T.*)?|(\d\d?)\.(\d\d?)\.(\d{4})|(\d\d?)(?:st|nd|rd|th))$`)

const firstCJK = '\u2e80'

// lex returns the tokens of text, ending with a stop.
func lex(text string) []token {
	var out []token
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		t := token{class: '?'}
		switch {
		case r == ',' || unicode.IsSpace(r):
			t.class = '_'
		case unicode.IsPunct(r):
			t.class = '.'
		case r >= firstCJK:
			for n := min(len(text), len("个星期")); n >= size; n-- {
				if known, ok := lexicon[text[:n]]; ok {
					t, size = known, n
					break
				}
			}
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			size = wordLen(text)
			if unicode.IsDigit(r) {
				out, text = append(out, number(text[:size])...), text[size:]
				continue
			}
			if known, ok := lexicon[strings.ToLower(text[:size])]; ok {
				t = known
			}
			if text[:size] == "May" {
				t.class = 'M'
			}
		}
		text = text[size:]
		last := len(out) - 1
		switch {
		case t == token{'t', 0} && r >= firstCJK && last >= 0 && strings.IndexByte("nc", out[last].class) >= 0:
			out[last].class = 'K' // a month by number, as in 5月
		case t.class != '_':
			out = append(out, t)
		}
	}
	return append(out, token{class: '.'})
}

// wordLen keeps versions, addresses and dates in one word.
func wordLen(text string) int {
	for i, r := range text {
		joins := strings.ContainsRune(".:/-_", r) && i+1 < len(text) && text[i+1]-'0' < 10
		if r >= firstCJK || !joins && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return i
		}
	}
	return len(text)
}

func number(word string) []token {
	n, err := strconv.Atoi(word)
	switch {
	case err == nil && len(word) <= 2:
		return []token{{'n', n}}
	case err == nil && n >= 1970 && n < 2040:
		return []token{{'y', n}}
	}
	parts := numeric.FindStringSubmatch(word)
	if parts == nil {
		return []token{{class: '?'}}
	}
	part := func(i, j int) int { n, _ := strconv.Atoi(parts[i] + parts[j]); return n }
	if parts[7] != "" {
		return []token{{'o', part(7, 1)}}
	}
	return []token{{class: '?'}, {'y', part(1, 6)}, {'K', part(2, 5)}, {'n', part(3, 4)}, {class: '?'}}
}
