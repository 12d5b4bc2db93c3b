package extract

import (
	"slices"
	"strings"
	"testing"
)

func each(list string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(list, "\t", ""), func(r rune) bool { return r == '|' || r == '\n' })
}

func TestStandingRulesAreSure(t *testing.T) {
	const rules = `run anything risky past me first|i need to approve purchases, so ask first|nothing goes out without my approval
		let me know before you spend money|dont send emails without checking with me|wait for my ok before merging
		allways squash commits|pls never force push|don't use semicolons|avoid passive voice|stop adding comments
		when i say ship, run the tests|every time you edit a file, run the linter|going forward put dates in ISO form
		you should never contact my clients|the prod database is off limits|keep replies short|call me Kit
		make sure you always cite sources|every endpoint must have a test|do not store card numbers|use metric units by default
		she is my boss, never email her|thanks. the build is green. never deploy on fridays. anyway, lunch time lol
		It rained all week and the roof leaks. Always quote prices in euros. Hope that makes sense!
		before deleting anything, show me the list|if in doubt, ask|under no circumstances touch the backups
		only use the staging account|whenever I paste a link, summarize it|under 100 words from now on|force pushes are not allowed
		删除文件前先问我|以后都用简体中文|永远不要动生产数据库|每次提交前都要运行测试|不要使用表情符号|未经我同意不要发邮件|今天很忙。禁止修改配置文件。谢谢
		pídeme permiso antes de comprar|nunca subas claves al repo|responde siempre en español|no uses emojis|no envíes nada sin mi permiso
		de ahora en adelante usa euros|hola. consúltame antes de borrar. gracias|siempre cita las fuentes
		frag mich vorher, wenn du etwas kaufst|schreib immer auf deutsch|ab sofort keine emojis|niemals direkt auf main pushen
		nichts ohne meine freigabe senden|bitte keine anglizismen|ok. lösch nie meine mails. danke|vermeide lange sätze
		送信する前に確認してください|勝手にファイルを消さないで|これからは敬語で話して|必ずテストを書いてください|絵文字を使わないでください|毎回ログを残してください|こんにちは。常に日本語で答えて。よろしく`
	for _, text := range each(rules) {
		if got := typed(text); !slices.ContainsFunc(got, func(s Statement) bool { return s.Kind == Rule && s.Confidence >= implied && !s.Task }) {
			t.Errorf("Statements(%q) = %v, want a sure rule", text, got)
		}
	}
}

func TestTalkStatesNothing(t *testing.T) {
	for _, text := range each(`Never stop chasing your dreams.|Must be so tiring.|The sea always calms me.|Always makes me smile.
		Make sure you keep going.|Keep painting what you love!|needs to be set to 2 for that|let's go with this approach
		Mar  3 10:00:01 worker: never retry|这里好得不得了。|No te rindas nunca.|Gib niemals auf.|無理しないでね。`) {
		if got := typed(text); len(got) > 0 {
			t.Errorf("Statements(%q) = %v, want none", text, got)
		}
	}
}

func TestFactsAndRequestsAreNoRules(t *testing.T) {
	for kind, list := range map[Kind]string{
		Fact:     `The staging database is on port 6543|my passport number is K1234567|the codename is bluebird|Remember that the venue is Oslo.|Our host is db.internal`,
		OpenItem: `make sure the helper is also used|when you're done, commit|before you start, read the docs`,
	} {
		for _, text := range each(list) {
			if got := typed(text); len(got) != 1 || got[0].Kind != kind {
				t.Errorf("Statements(%q) = %v, want kind %d", text, got, kind)
			}
		}
	}
}
