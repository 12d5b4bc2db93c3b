package rank

import "compressor/internal/text"

// smallTalk holds the terms that steer a conversation and name no subject.
var smallTalk = termSet(`thanks thank thx ok okay yes yeah yep nope sure please pls go ahead continue proceed hi hello hey bye
	great good nice cool perfect fine awesome sounds lgtm alright sorry one
	gracias vale sigue continúa hola adelante perfecto danke bitte weiter hallo ja nein gut
	merci oui bonjour obrigado спасибо привет дальше
	谢谢你 好的 请继续吧 你好 嗯 哦
	どうもありがとうございます ございました はい 続けてください お願いします 了解です
	감사합니다 고마워요 계속해 네`)

// framing holds the terms that speak of the conversation itself, as in "remind
// me what we discussed". They are rare in what was said, so rarity overrates them.
var framing = termSet(`tell say mention discuss discussion talk ask remind remember recall summarize summarise summary
	list explain conversation chat give help suggest know earlier previous
	dime dije dijiste mencioné hablamos recuerdas recuérdame resumen conversación
	gesagt erwähnt besprochen erinnerst erinnere zusammenfassung gespräch
	告诉 提到 说过 讨论 记得 总结 对话 之前 教えて 覚えて 要約 会話 기억 요약 대화`)

func termSet(words string) map[text.Term]bool {
	set := map[text.Term]bool{}
	for _, t := range text.Terms(words) {
		set[t] = true
	}
	return set
}

// IsSmallTalk reports whether a term only steers a conversation, as "thanks" and "continue" do.
func IsSmallTalk(t text.Term) bool { return smallTalk[t] }
