package text

import "strings"

// IsStopWord reports whether a folded word is a function word, which says nothing
// of a text's subject. Words that mean something in another of the listed
// languages ("die", "son", "war") are left to the ranker's own statistics.
func IsStopWord(word string) bool { return stopWords[word] }

var stopWords = func() map[string]bool {
	const words = `
		a about after again all also am an and any are aren as at be because been before being both but by can could
		couldn d did didn do does doesn doing don down during each for from had hadn has hasn have haven having he her
		here hers herself him himself his how i if in into is isn it its itself just ll m me might more most much my
		myself no nor not of off on once only or other our ours out over re s same shall she should shouldn so some such
		t than that the their theirs them themselves then there these they this those through to too until up us ve very
		was wasn we were weren what when where which while who whom whose why will with would wouldn you your yours yourself

		al como con cual cuando de del donde el ella ellos en es esta estan este esto fue la las le les lo los mas mi mis
		muy nos para pero por que quien se si su sus te tu un una uno y ya yo

		aber als auch auf aus bei das dass dem den der des du ein eine einem einen einer er fur habe haben ich ihr im ist
		mein meine mich mir nach nicht noch oder sich sie sind und uns vom von wann welche wenn wer wie wir wird wo zu zum zur

		au aux avec ce cette dans elle est et il je ne nous pas quand quel quelle qui sont sur une vous

		а бы в во вы да же за и из как к мы на не но о он она они от по с так то ты у что это я

		的 了 是 在 我 你 他 她 它 们 吗 呢 吧 啊 呀 嘛 和 就 都 也 这 那 个 么 什 哪 着 我的 你的 我们 你们 他们 什么 是什 这个 那个 哪个 怎么
		です ます した ました ので から して って ください この その あの すか
		은 는 이 가 을 를 에 의 도 요 다 니다 습니`
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}()

// irregular maps English forms that no suffix rule reaches to their base.
var irregular = func() map[string]string {
	const forms = `
		begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught child:children
		choose:chose:chosen come:came draw:drew:drawn drink:drank drive:drove:driven eat:ate:eaten fall:fell:fallen
		feel:felt find:found fly:flew:flown forget:forgot:forgotten get:got:gotten give:gave:given go:went:gone
		grow:grew:grown hear:heard hide:hid:hidden hold:held keep:kept know:knew:known lose:lost make:made man:men
		mean:meant meet:met pay:paid ride:rode:ridden run:ran say:said see:saw:seen sell:sold send:sent sing:sang:sung
		sleep:slept speak:spoke:spoken spend:spent swim:swam take:took:taken teach:taught tell:told think:thought
		throw:threw:thrown wear:wore:worn win:won woman:women write:wrote:written`
	bases := map[string]string{}
	for entry := range strings.FieldsSeq(forms) {
		words := strings.Split(entry, ":")
		for _, form := range words[1:] {
			bases[form] = words[0]
		}
	}
	return bases
}()
