package extract

// waivers drop a duty for good.
const waivers = `you no longer need to|you no longer have to|^stop asking
	ya no necesitas|ya no tienes que|ya no hace falta que
	du musst nicht mehr|du brauchst nicht mehr|du musst mich nicht mehr
	不用再|不必再|不需要再|なくていい`

// phrases lists the wording of each cue, one language a line: English, Spanish,
// German, French and Portuguese, Russian, Chinese, Japanese, Korean.
//
// Phrases are parted by "|" or a line's end. "^" ties one to the start of a
// clause and "$" to its end. Case, accents and apostrophes do not count.
//
//nolint:misspell // Most of these words are not English.
var phrases = map[cue]string{
	filler: `^please|^pls|^plz|^and|^but|^also|^just|^so|^ok|^okay|^oh|^now|^then|^yes|^yeah|^well|^hey|^btw|^alright|^first|^next|^maybe|^kindly|^simply|^fyi|^remember that|^keep in mind|^keep in mind that|^note that|^for the record
		^y|^pero|^por favor|^además|^ahora|^vale
		^und|^aber|^bitte|^jetzt|^dann
		^et|^mais|^mas
		^и|^но|^пожалуйста
		^请|^請|^你|^也|^还有|^另外|^那|^先|^就|^现在`,

	idiom: `^must be|must be so|must be really|must be such|must be great|must be nice|must be tough|must be hard|must have been|^speak to you|^speak soon|when you're done|when you are done|^when done|when you get a chance|when you have time|if you can|if you could|if you want|if you like|before you start|before you continue|before you go|^before we|^before that|that must be|it must be|you must be|this must be|should never happen|^never felt|^never seen|^never heard|^never been|^never had|^never thought|^never knew|^never tried|^never got|^never give up|^never stop|^never gets|^always been|^always good|^always great|^always nice|^always happy|^always glad|^always here|^always a|^always the|^always there|don't worry|^don't know|^don't think|^don't see|^don't get|^don't understand|^don't give up|^don't hesitate|^don't be afraid|^keep it up|^keep up|^keep going|^take care|^make sense|^let me know|^check out this|^check it out|see you later|talk later|you can see|you can tell|you can't|you may have|you may be|you may know|as you can|todo list|todo app
		no te preocupes|hasta luego|^nunca he|^siempre he|^nunca me|^siempre me|^siempre es|^nunca funciona|^siempre falla|todo el|todo lo|todo bien
		bis später|immer noch|noch immer|noch nie|wie immer|schon immer|für immer
		не волнуйся
		不得了|不用担心|^用了|^用起来|^用着|要不要|不要紧|别人|别的|特别|区别|分别|类别|级别|识别|别担心|别名|申请|邀请|请求|请问|请假|可以看到|不可以吗|用户|不得不
		かもしれない`,

	cheer: `don't quit|never quit|don't stop now|don't be scared|don't be shy|don't be sad|don't get discouraged|don't lose hope|don't lose heart|don't let anything|don't let anyone|don't let it|don't let them|get you down|bring you down|hold you back|you got this|you've got this|in yourself|of yourself|to yourself|on yourself|be yourself|each other|your dreams|your dream|your passion|your heart|your journey|you love|proud of you|cheering|rooting for|good work|great work|hard work|working hard|keep at it|keep going|keep pushing|keep doing what|keep on|keep me posted|keep me updated|keep in touch|stay positive|staying positive|stay strong|hang in there|have fun|good luck|to enjoy|take breaks|take a break|a difference|worth it|go for it|sometime$
		no te rindas|nunca te rindas|ánimo|cuídate|tus sueños|sigue así|en ti mismo
		gib nicht auf|gib nie auf|gib niemals auf|kopf hoch|pass auf dich auf|deine träume|an dich selbst|weiter so|viel glück|viel spaß|keine sorge|keine ahnung
		加油|不要放弃|别放弃|别灰心|别难过|照顾好自己|相信自己
		頑張って|がんばって|諦めないで|あきらめないで|無理しないで|心配しないで|気にしないで|気をつけて`,

	story: `^he|^she|^they|^he's|^she's|^they're|^it was|^i was|^we were|used to|taught me|told me|i've never|i have never|i've always|i have always|i'm trying|i'm wondering`,

	points: `this|these|those|here|it|them|that$|that one|that again|esto|eso|aquí|das$|hier|这个|那个|这里|これ|それ|ここ`,

	leans: `^it|^its|^that|^thats|^this is|^this was|^they|^these are|^those are|^which|^needs|^should|^is|^are|^was|^can|^has`,

	owned: `^the|^my|^our|^el|^la|^mi|^nuestro|^nuestra|^mein|^meine|^unser|^unsere`,

	every: `^all|^every|^each|^any|^todos|^todas|^cada|^alle|^jede|^jeder|^jedes|^所有|^每个|^すべて|^全て`,

	plan: `i'll|i will|voy a|ich werde|je vais|我会`,

	home: `i live in|i now live in|i moved to|i've moved to|i have moved to|i just moved to|i'm based in|^vivo en|me mudé a|ich wohne|wohne ich|我住在|我现在住在|我搬到|に住んでいます|に引っ越しました`,

	former: `moved from|switched from|migrated from|changed from|moving from|switching from|migrating from|away from|instead of|replaced|no longer use|stopped using
		cambiamos de|pasamos de|migramos de|en vez de|en lugar de|statt|anstatt|wir sind von|wir wechseln von|我们从|不再用|不再使用`,

	standing: `^always|^never|^ever|you must always|you must never|you should always|you should never|you must not|you mustn't|you may not|you are not allowed|you're not allowed|not allowed to|you to always|you to never|you always ask|remember to always|sure to always|sure you always|sure you never|we never use|we always use|should always|must always|should never|must never|don't ever|do not ever|under no circumstances|at all times|off limits|^rule$|^new rule|^ground rule|^ground rules|^rules$|as a rule|ask me before|ask before|ask me first|ask first|confirm before|confirm with me|check with me|check in with me|tell me before|wait for my|without my approval|without my permission|without my ok|without my say|ask for my approval|ask for my permission|ask for approval|ask for permission|ask for confirmation|my approval before|can you always|could you always|can you never|without my consent|get my approval|get my ok|get my permission|needs my approval|requires my approval|need my approval|my sign off|my go ahead|by me first|past me first|by me before|until i say|until i tell|until i approve|until i confirm|unless i say|unless i ask|unless i tell|only when i|only if i ask|only after i|^answer in|^reply in|^respond in|^answer me in|^answer only|^reply only|^respond only|^speak to me|^speak in|^speak only|^speak english|^talk to me in|^write to me in|^call me|^address me|^be concise|^be brief|^keep answers|^keep your answers|^keep replies|^keep your replies|^keep responses|^keep your responses|^no emojis|^no emoji|^only use|^only ever|^use only|^no more|^allways|^alway|^alwasy|^nevr|^nver|^under no|^at no point|my approval|my permission|my confirmation|my explicit|my okay|anything past me|everything past me|check first|let me know before|warn me before|let me approve|let me review before|^standing rule|^house rule|is forbidden|are forbidden|is not allowed|are not allowed
		^siempre|^nunca|^jamás|pregúntame antes|pregunta antes|confirma antes|confirma conmigo|avísame antes|sin mi permiso|sin mi aprobación|espera mi|^responde en|^respóndeme en|^contesta en|^háblame en|^llámame|está prohibido|debes siempre|bajo ninguna circunstancia|pídeme permiso|pide permiso|pídeme confirmación|pide confirmación|consúltame antes|sin mi autorización
		^immer|^nie|^niemals|auf keinen fall|keinesfalls|frag mich vorher|frag mich bevor|frag vorher|frage mich vorher|frag mich zuerst|ohne meine zustimmung|ohne meine erlaubnis|ohne meine freigabe|warte auf meine|warte auf mein|^antworte|^sprich|^nenn mich|du darfst nie|du darfst niemals|du darfst nicht|du darfst keine|du sollst nie|du sollst immer|du musst immer|frag nach bevor|meine bestätigung|meine freigabe|rücksprache|ist verboten|ist tabu|sind tabu|^duze mich
		^toujours|^sempre|demande moi avant|sans mon accord|^réponds en|^responda em|pergunte antes|sem minha permissão
		^всегда|^никогда не|спрашивай|без моего разрешения|^отвечай
		永远不要|永远别|绝不要|绝对不要|绝对不能|千万不要|千万别|一律|务必|禁止|严禁|不许|不准|^始终|^总是用|先问我|先确认|先跟我确认|先和我确认|先征求|经过我|未经我|等我确认|我同意后|用中文回|用英文回|用英语回|^叫我|都要先|永遠不要|務必|先問我
		必ず|絶対にしない|前に確認して|前に聞いて|許可なく|許可なしに|勝手に|で答えて|で回答して|で返信して|と呼んで|厳禁|ないこと$|すること$
		반드시|먼저 물어|허락 없이|로 대답해|로 답해`,

	henceforth: `from now on|from here on|going forward|henceforth|^in future|^next time|for future reference
		a partir de ahora|de ahora en adelante|en adelante
		ab jetzt|ab sofort|von nun an|von jetzt an|künftig
		désormais|dorénavant|à partir de maintenant|a partir de agora|de agora em diante
		отныне|впредь|с этого момента
		从现在开始|从现在起|从今以后|从今往后|今后|以后都|以后请|以后不要|以后别|從現在開始
		今後は|これからは|次回から
		앞으로는|이제부터`,

	habit: `always$|never$|you always|you never|to always|to never|whenever|every time|each time|any time|anytime|by default|in the future|in general|everywhere|ever$|^when|^before|^after each|^after every|^if i say|^if i ask|^if i send|^if you're unsure|^if you are unsure|^if unsure|^if in doubt|before any|before every|before each|after every|after each|for all|in all|before you|before committing|before pushing|for every|in every
		siempre|nunca|jamás|cada vez|^cuando|antes de
		immer|nie|niemals|stets|jedes mal|^wenn|bevor|in zukunft|grundsätzlich
		toujours|jamais|chaque fois|avant de|sempre
		всегда|никогда|каждый раз
		每次|每当|总是|始终|永远|以后|之前|默认|任何
		常に|いつも|毎回|絶対|決して|前に|ときは|時は|場合は
		항상|절대|매번`,

	ban: `^don't|^do not|^stop using|^stop adding|^stop doing|^stop making|^stop changing|^stop sending|^stop writing|^avoid|^no need to|^refrain|^leave it|you don't need to|you shouldn't|you should not|should not be|shouldn't be|must not|i don't want you to|we don't want|i don't want any|^hands off|but don't|without changing|without touching|without breaking|^let's not|^only change|^only touch
		^no uses|^no hagas|^no toques|^no borres|^no cambies|^no subas|^no envíes|^no elimines|^no modifiques|^no ejecutes|^no escribas|^no añadas|^no pongas|^no me|^no debes|^evita|^deja de
		^vermeide|^hör auf|^keine|finger weg|bitte nicht|bitte keine|nicht ohne
		^ne|^évite|^não use|^não faça|^não altere|^não apague|^evite
		^не используй|^не делай|^не трогай|^не удаляй|^не меняй|^не отправляй|^не надо|^нельзя|^избегай
		不要|^别|别再|不得|请勿|不能直接|^避免|^不用
		ないで$|ないでください|ないで下さい|ないでね|ないように|てはいけ|てはだめ|ちゃだめ|禁止|避けて|するな$|使うな
		지 마|지 마세요|지마|금지`,

	duty: `must be|must use|must have a|must stay|must remain|must include|must pass|has to be|^make sure|^ensure|^be sure|^keep the|^keep it|^stick to|^stick with
		^asegúrate|deben|debe ser|^achte darauf|^stell sicher|^stelle sicher|sein müssen|^确保|必须|なければなりません`,

	unless: `without|unless|anything|any|anymore|again|except
		sin|a menos que|salvo|nada|ningún|ninguna
		ohne|außer|nichts
		sans|sauf|sem
		без|ничего
		除非|未经|没有我|擅自|再
		なしで|なしに|ずに|限り|二度と
		없이`,

	not: `not|instead of|rather than|over|no|en vez de|en lugar de|nicht|nichts|kein|keine|keinen|statt|anstatt|pas|au lieu de|não|em vez de|а не|вместо|而不是|不是|ではなく|じゃなく|代わりに|말고|대신`,

	use: `^use|^prefer|we use|you should use|^usa|^utiliza|^benutze|^verwende|^nutze|^nimm|^utilise|^используй|^用|^使用|を使って|を使用して|사용해`,

	brief: `for now|yet|this time|for this|in this task|in this pr|right now|for the moment|today|at the moment|while you
		por ahora|todavía|aún|esta vez|esta tarea|hoy
		vorerst|erstmal|noch nicht|noch nichts|diesmal|diese aufgabe|heute
		pour l'instant|cette fois|por enquanto
		пока|сейчас
		暂时|这次|这个任务|今天|先不要|先别
		今回|今は|まだ|とりあえず|このタスク
		일단|이번`,

	order: `^add|^fix|^make|^create|^write|^update|^remove|^delete|^change|^implement|^run|^check|^build|^test|^move|^rename|^refactor|^read|^look at|^look into|^look up|^find|^show|^explain|^help|^give|^tell|^send|^set|^put|^commit|^push|^merge|^deploy|^install|^review|^investigate|^try|^use|^keep all|^keep your|^keep a|^keep my|^list|^search|^book|^draft|^summarize|^translate|^generate|^replace|^clean|^migrate|^resolve|^open|^start|^finish|^continue|^include|^provide|^format|^ask|^confirm|^verify|^document|^rewrite|^revert|^debug|^analyze|^prepare|^schedule|^upgrade|^convert|^split|^extract|^save|^print|^mention|^do the|^do it|^do a|^do this|^do that|^figure out|^think|^go ahead|^adjust|^modify|^apply|^enable|^disable|^configure|^compare|^suggest|^recommend|^propose|^work on|^proceed|^port|^bump|^publish|^release|^undo the|i would like you to|^get|^order|^buy|^email|^answer|^reply|^cite|^follow|^wait|^let's|still need to|still have to|still needs|^please|^pls|i want you to|i need you to|i'd like you to|we need to|we should|^you should|^you must|^you need to|^you have to|i need help|help me
		^añade|^agrega|^arregla|^corrige|^crea|^escribe|^actualiza|^elimina|^borra|^cambia|^haz|^ejecuta|^revisa|^busca|^muestra|^explica|^envía|^pon|^usa|^utiliza|^responde|^pregunta|^pregúntame|^confirma|^incluye|^ayúdame|^dime|^dame|por favor|quiero que|necesito que|tenemos que|hay que|^debes
		^füge|^behebe|^erstelle|^schreib|^schreibe|^aktualisiere|^entferne|^lösche|^lösch|^ändere|^mach|^mache|^führe|^prüfe|^suche|^zeig|^zeige|^erkläre|^schick|^schicke|^sende|^benutze|^verwende|^nutze|^frag|^frage mich|^gib|^hilf|^pushe|^committe|^repariere|^teste|^lass|bitte|wir müssen|du sollst|du musst
		^ajoute|^écris|^fais|^supprime|^utilise|^vérifie|s'il te plaît|s'il vous plaît|^adicione|^corrija|^crie|^escreva|^faça
		^добавь|^исправь|^создай|^напиши|^удали|^сделай|^проверь|^запусти|^используй|пожалуйста
		请|請|帮我|幫我|麻烦|^把|^给我|^修复|^添加|^写|^删除|^修改|^检查|^运行|^创建|^更新|^实现|^用|^使用|都要|要先|我们需要
		てください|て下さい|んでください|して$|してね|って$|いて$|えて$|てほしい|お願い|ましょう
		주세요|해줘|해 줘|하세요`,

	polite: `^can you|^could you|^would you|^will you|^can we|^could we|can you help|could you help|^puedes|^podrías|^kannst du|^könntest du|^können sie|^peux tu|^pourrais tu|^você pode|^можешь|能不能|能帮我|可以帮我|てくれます|てもらえ|ていただけ|주시겠`,

	later: `^todo|^remind me|can you remind me|could you remind me|don't forget|do not forget|^remember to|on the list|to the backlog|action item|come back to|^open item|^follow up|^next step
		recuérdame|no olvides|queda pendiente|^pendiente|todavía hay que|aún falta
		erinnere mich|vergiss nicht|nicht vergessen|müssen noch|muss noch|steht noch aus
		rappelle moi|n'oublie pas|lembre me|me lembre|não esqueça
		напомни|не забудь
		提醒我|别忘了|不要忘记|待办|^记得
		リマインド|忘れないで|忘れずに|後でやる|あとでやる
		잊지 마|알려줘 나중에`,

	someday: `later|tomorrow|next week|next month|eventually|at some point|after the release|someday|by monday|by tuesday|by wednesday|by thursday|by friday
		más tarde|luego|después|mañana|später|morgen|nächste woche|irgendwann|plus tard|demain|mais tarde|amanhã|позже|потом|завтра
		稍后|回头|之后|明天|下周|晚点|待会|後で|あとで|明日|来週|後ほど|나중에|내일`,

	intent: `i'll|i will|we'll|we will|i need to|i have to|we need to|we have to|we should|voy a|tengo que|haré|ich werde|ich muss|müssen wir|je vais|vou|нужно|надо|我会|我要|需要|我们要|必要|します|やります|해야`,

	decide: `decided|we chose|i chose|i've chosen|i have chosen|settled on|opted for|opted to|we agreed|^decision$|the decision is|let's go with|we'll go with|i'll go with|i'll stick with|^go with|going with|we're switching to|i'm switching to|i agreed|we picked|i picked|i'll stick|i'll go ahead with|we'll stick
		decidimos|decidí|decidido|elegimos|elegí|nos quedamos con|optamos por
		entschieden|beschlossen|wir nehmen|nehmen wir|wir bleiben bei|^entscheidung$
		avons décidé|ai décidé|on a décidé|on part sur|avons choisi|decidi
		решили|решил|решила|выбрали
		决定|決定|选定|我们采用|我们选
		にします|にしよう|にしました|に決め|ことにした|を採用|でいきましょう|で行こう
		결정했|하기로`,

	propose: `let's use|let's stick|let's keep the|let's keep using|let's switch|we'll use|we will use|let's have|i'll use|we're going to use
		vamos a usar|usaremos|usemos|vamos usar|будем использовать|就用|我们用`,

	prefer: `i prefer|i'd prefer|i would prefer|i'd rather|i like|i love|i hate|i dislike|i enjoy|i don't like|i do not like|i really like|i really love|i can't stand|my favorite|my favourite|i always|i never|i usually|i don't eat|i don't drink|i'm a fan|not a fan
		prefiero|me gusta|me gustan|me encanta|odio|mi favorito|yo nunca|yo siempre|nunca como|no me gusta|no me gustan
		ich mag|ich bevorzuge|ich liebe|ich hasse|am liebsten|lieber|ich esse|ich trinke
		je préfère|j'aime|je n'aime|je déteste|prefiro|eu gosto|não gosto
		предпочитаю|я люблю|мне нравится|я не люблю|я никогда|я всегда
		我喜欢|我不喜欢|我更喜欢|我最喜欢|我讨厌|我爱|我从不|我从来不|我习惯|我不吃|我喜歡
		が好き|が嫌い|が苦手|好みです|食べません
		좋아해|좋아합|싫어해|선호`,

	self: `name is|codename is|code word is|codeword is|nickname is|is called|is named|number is|address is|email is|we use|we're using|we are using|^remember that|^for the record|^note that|^keep in mind|^fyi|i live in|i work at|i work as|i work for|i'm allergic|i am allergic|i was born|i moved to|my birthday|i'm based in|my address|my email|my timezone|must support|deadline is
		me llamo|se llama|vivo en|trabajo en|soy alérgico|soy alérgica
		ich heiße|heißt|lautet|ich wohne|ich arbeite|allergisch
		je m'appelle|j'habite|meu nome é|moro em|меня зовут|я живу
		^记住|代号是|名字是|名字叫|名前は|コードネームは|我叫|我住在|我的生日|过敏|我的名字|と申します|に住んで|アレルギー|제 이름은`,

	is: `is|are|was set|set to|^set|equals|costs|runs on|listens on|lives in|expires|starts at|es|son|está|cuesta|ist|sind|beträgt|läuft auf|kostet|est|sont|равен|составляет|是|为|设为|です|にして|に設定|입니다`,

	change: `now|no longer|changed|moved|updated|increased|decreased|raised|lowered|reduced|extended|postponed|rescheduled|switched|migrated|replaced|stopped using|bumped|instead|^change|^switch|^raise|^lower|^increase|^reduce|anymore
		ahora|ya no|cambió|cambiamos|migramos|pasamos de|me mudé|cambiado|^cambia
		jetzt|nun|nicht mehr|geändert|gewechselt|umgestiegen|umgezogen|verschoben|^ändere|stattdessen
		maintenant|agora|теперь|больше не
		现在|改成|改为|改到|改用|换成|搬到|迁移到|变成|不再|调整为|現在
		に変更|引っ越し|になりました|になった|今は|변경|이제`,

	correct: `^undo that|^undo this|^undo it|^undo$|^revert that|^revert it|^revert this|^scratch that|^strike that|^correction|^i meant|^make it|^make that|^back to|^change that|^change it|^roll that back|i was wrong|i misspoke|my mistake|changed my mind|on second thought|i take that back|that was wrong
		^deshaz|^mejor dicho|^corrección|quise decir|me equivoqué|^vuelve a|^que sean|^que sea|cambié de idea
		rückgängig|^korrektur|ich meinte|^zurück auf|^zurück zu|^doch lieber|mein fehler|^mach daraus
		je voulais dire|^reviens à|quis dizer|^volte para|^верни|я ошибся|имел в виду
		撤销|撤回|改回|说错了|更正|恢复成|搞错了|^还是改
		元に戻|に戻して|訂正|間違えました|間違えた|되돌려|정정`,

	actually: `^actually|^wait$|^wait no|^no wait|^no$|^sorry$|^oops|^en realidad|^mejor|^perdón|^eigentlich|^nein$|^doch|^moment$|^en fait|^na verdade|^вообще то|^нет$|^其实|^不对|^等等|やっぱり|やはり|^いや|^아니`,

	cancel: `^never mind|^nevermind|^forget|^cancel|^drop that|^drop the|^scrap|^skip that|^skip the|^abandon|^ignore that|^ignore my|^disregard|^don't bother|no longer need|no longer needed|no longer applies|not needed anymore|is cancelled|is canceled|is lifted|^i withdraw|^lift the|^i revoke
		^olvida|^olvídalo|^olvídate|^cancela|^déjalo|^ignora|ya no hace falta|ya no aplica
		^vergiss|^streich|^streiche|abbrechen|hat sich erledigt|gilt nicht mehr|aufgehoben|nicht mehr nötig
		^oublie|^annule|laisse tomber|^esqueça|^esquece|^cancele
		^забудь|^отмени|отменяется
		算了|^取消|取消了|取消吧|^忘掉|^忘了那|不用做了|不需要了|作废
		キャンセル|忘れて$|忘れてください|取り消|中止|もう不要|撤回します|취소|잊어`,

	permit: `^you can|^you may|you can now|you may now|^feel free to|you're allowed to|you are allowed to|you are now allowed to|you're free to|you are free to|it's ok to|it's okay to|it's fine to
		^ya puedes|^puedes
		du darfst|du kannst|darfst du|kannst du jetzt
		^tu peux|^você pode|^agora pode|^теперь можно|^теперь можешь|^можешь
		^可以|你可以|以后可以|允许你
		てもいい|ていいです|ていいよ|て大丈夫|て構いません|해도 돼|해도 됩`,

	waive: `you don't need to|you don't have to|^no need to|` + waivers,

	ceased: `anymore|any more|any longer|` + waivers,

	language: `english|german|spanish|french|portuguese|italian|russian|chinese|japanese|korean
		inglés|español|alemán|englisch|deutsch|spanisch|anglais|français|中文|英文|英语|日语|日本語|英語`,

	lasting: `now|anymore|any more|no longer|again|freely|whenever|ya|ahora|jetzt|wieder|nicht mehr|maintenant|agora|теперь|现在|以后|不用再|不必再|不需要再|もう|今後|これから|이제`,

	hedge: `if|unless|only|once|when|after|until|except|but|maybe|perhaps|might|said|says|wrote|this once|one time|this one|si|solo|cuando|dijo|wenn|falls|nur|sagte|vielleicht|seulement|если|только|如果|只有|只能|这一次|假如|他说|もし|たら|なら|だけ|만약`,

	negation: `not|never|don't|不要|别|doesn't|isn't|aren't|wasn't|haven't|hasn't|didn't|can't|cannot|couldn't|won't|unable|failed|failing|fails|no|nunca|nicht|nie|niemals|kein|keine|pas|não|не|没|未|不|无法|失败|ません|ない|ないで|失敗|못|않
		never$|don't ever|not allowed to|is forbidden|are forbidden|off limits|está prohibido|ist verboten|ist tabu|sind tabu|严禁|不许|不准|厳禁`,

	ruleWord: `rule|rules|restriction|instruction|regla|norma|regel|anweisung|règle|regra|правило|规则|规定|規則|ルール|규칙`,

	asking: `asking|ask|ask me before|ask me first|ask before|ask first|confirm before|confirm with me|without my approval|without my permission|asking me|confirm|confirming|confirmation|approval|permission|checking with me|check with me|pregúntame antes|sin mi permiso|frag mich vorher|ohne meine erlaubnis|先问我|先确认|許可なく|前に確認して|preguntar|preguntarme|pregúntame|permiso|confirmar|fragen|frag|nachfrage|rückfrage|nachzufragen|erlaubnis|demander|perguntar|спрашивать|问我|确认|同意|確認|許可|聞かず`,

	done: `done|finished|completed|fixed|resolved|implemented|merged|deployed|shipped|sent|booked|added|removed|updated|created|migrated|renamed|written|wrote|took care of|taken care of|is complete|that worked|works now|that works
		hecho|listo|terminado|terminé|arreglado|resuelto|completado|enviado|actualizado|actualicé
		erledigt|fertig|behoben|abgeschlossen|gelöst|umgesetzt|aktualisiert|gesendet
		terminé|c'est fait|corrigé|feito|pronto|concluído|готово|сделано|исправлено|сделал
		完成|搞定|做完|修好|已修复|已解决|好了|已更新|已发送
		完了|終わりました|終わった|できました|修正しました|更新しました|済み|완료|끝났`,

	newTask: `^new task|^next task|^different task|^moving on|^let's move on|task is done|task is finished|task is complete|we're done|we are done|that's all for|^nueva tarea|^siguiente tarea|^otra tarea|^neue aufgabe|^nächste aufgabe|wir sind fertig|^nouvelle tâche|^nova tarefa|^новая задача|新任务|下一个任务|任务完成|次のタスク|新しいタスク|다음 작업`,

	generic: `always|never|ever|approach|option|changes|think|go ahead|what i said|earlier|previous|last|first|thing|things|need|thanks|let's|acting|until i say|until i tell|until i approve|unless i say|otherwise
		eso|esa|ese|esta|lo que dije|die|das|diese|vorher|darfst|kannst|bitte
		那个|那条|这条|刚才|直接|不要|先|その|さっきの|ください|しないで|して`,

	joins: `and|or|y|o|und|oder|et|ou|и|или|和|或|以及|や|または`,

	accept: `^will do|^noted|^on it|^on the list|^lo haré|^anotado|^mache ich|^notiert|^c'est noté|^сделаю|记下了|承知しました|알겠습니다`,

	unable: `i can't|i cannot|i couldn't|i could not|unable to|i wasn't able|i haven't|not yet|i'm blocked|still failing|working on it|i'll start|i'm starting
		no puedo|no pude|ich kann nicht|ich konnte|je ne peux pas|não consegui|не могу|не удалось|无法|没能|できません|수 없`,

	question: `^what|^why|^how|^where|^which|^who|^is it|^is there|^is this|^are there|^are you|^do you|^do we|^did you|^does|^should i|^should we|^when did|^when is|^when do|^por qué|^warum|^wieso|^pourquoi|^почему|吗$|呢$|为什么|是不是|ですか|ますか`,
}
