package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/text"
)

// fits returns the request for a prompt, which must be within the budget.
func (h *thread) fits(prompt string) request {
	h.t.Helper()
	r := h.ask(prompt)
	if r.size() > h.budget {
		h.t.Fatalf("the request has %d tokens, in a budget of %d", r.size(), h.budget)
	}
	return r
}

func TestRequestsOnlyGrowBetweenRareRebuilds(t *testing.T) {
	h := newGateway(t).main()
	h.budget = 30_000
	var last request
	rebuilds := 0
	for turn := range 200 {
		if turn == 120 {
			h.restart()
		}
		prompt := fmt.Sprint("What about the ", vocabulary[turn%len(vocabulary)], " of lot ", turn, "?")
		r := h.fits(prompt)
		if r.Rebuild != "" {
			rebuilds++
		} else if !r.extends(last) {
			t.Fatalf("turn %d changed the request's start without a rebuild", turn)
		}
		last = r
		h.exchange(prompt, prose(turn, 300))
	}
	if rebuilds == 0 || rebuilds > 20 {
		t.Errorf("%d rebuilds in 200 turns, want 1 to 20", rebuilds)
	}
}

func TestTheTailMovesInBatches(t *testing.T) {
	// Each prompt of the last row matches all through the history, and so gets a full block.
	for budget, topics := range map[int][]string{8000: {"rest"}, 16_000: {"rest"}, 32_000: vocabulary} {
		h := newGateway(t).main()
		h.budget = budget
		h.evict()
		moves, tail := 0, h.ask("Hello.").Tail
		for turn := range 100 {
			prompt := fmt.Sprint("And the ", topics[turn%len(topics)], "?")
			if r := h.fits(prompt); r.Tail != tail {
				moves, tail = moves+1, r.Tail
			}
			h.exchange(prompt, prose(turn, 30))
		}
		if moves > 10 {
			t.Errorf("budget %d: the tail moved on %d of 100 turns, want at most 10", budget, moves)
		}
	}
}

func TestTheBillIsBelowThatOfTheWholeHistory(t *testing.T) {
	const read, write = 0.1, 1.25
	h := newGateway(t).main()
	h.budget = 170_000
	var (
		last         request
		ours, theirs float64
		whole        int
	)
	for range 80 {
		r, cached := h.fits("Go on."), 0
		if r.extends(last) {
			cached = last.size()
		}
		last, ours = r, ours+read*float64(cached)+write*float64(r.size()-cached)
		h.work(2000)
		grown := 0
		for _, e := range h.entries[len(h.entries)-4:] {
			m, _ := chat.Parse("", e.JSON)
			grown += m.Tokens
		}
		theirs += read*float64(whole) + write*float64(grown)
		whole += grown
	}
	if ours > theirs {
		t.Errorf("the bill is %.0f, and %.0f without the engine", ours, theirs)
	}
}

func TestToolPairsStayWholeAtEveryBudget(t *testing.T) {
	h := newGateway(t).main()
	for i := range 3 {
		h.add("user", "Check both.")
		ids := h.call("read", object{"path": "a.go"}, object{"path": "b.go"})
		h.result(ids[0], "read", prose(i, 60))
		h.result(ids[1], "read", prose(i+9, 60))
		h.call("exec", object{"command": "sleep 9"})
		h.result("call_lost", "exec", "late")
		h.add("assistant", textBlocks("Both are fine."))
	}
	for h.budget = 900; h.budget >= 20; h.budget -= 7 {
		r := h.fits("And now?")
		checkPairs(h, r)
		checkText(h, r)
	}
}

func TestThinkingStaysOnlyBehindItsOwnPrefix(t *testing.T) {
	h := newGateway(t).main()
	prefixes := map[string][]string{} // what each answer was signed behind
	kept := 0
	for turn := range 40 {
		r := h.fits("Think on.")
		for i, p := range r.parts {
			if p.thinking {
				if kept++; !slices.Equal(r.lines()[:i-1], prefixes[p.JSON]) {
					t.Fatalf("turn %d sends thinking behind another history", turn)
				}
			}
		}
		h.add("user", "Think on.")
		h.add("assistant", []object{{"type": "thinking", "thinking": prose(turn, 400), "thinkingSignature": "c2ln"}, {"type": "text", "text": "So."}})
		prefixes[h.entries[len(h.entries)-1].JSON] = r.lines()
	}
	if kept == 0 {
		t.Error("no thinking was ever kept")
	}

	h.sync()
	further := h.turn("Think on.")
	further.MidTurn, further.Budget = true, 300
	plan, err := h.Assemble(t.Context(), h.ref, further)
	if err != nil || plan.Rebuild == "" || plan.Thinking != len(h.entries) || plan.Tokens > 300 {
		t.Errorf("a rebuild inside a tool loop gave %+v, %v; want one that drops all earlier thinking", plan, err)
	}
}

func TestEmptyMessagesYieldNoEmptyText(t *testing.T) {
	h := newGateway(t).main()
	h.add("assistant", textBlocks("Hello, how can I help?"))
	for range 20 {
		for _, content := range []any{"", " \n", []object{}, textBlocks(""), []object{{"type": "thinking", "thinking": "Hm."}}, nil} {
			h.add("user", content)
			h.add("toolResult", content, object{"toolCallId": h.call("exec", object{})[0]})
			h.add("assistant", content)
		}
	}
	for _, h.budget = range []int{8000, 600, 60} {
		r := h.fits("")
		checkPairs(h, r)
		checkText(h, r)
	}
}

func TestNoCutFallsInsideACharacter(t *testing.T) {
	h := newGateway(t).main()
	for pad := range 8 {
		text := strings.Repeat("a", pad) + strings.Repeat("🙂漢", 2500)
		h.exchange(text, text)
		if short := h.runShrunk("cat faces", text, 300); !utf8.ValidString(short) {
			t.Errorf("a shrunk result is ill formed: %q", short)
		}
		h.sync()
		if page := h.recall(engine.Lookup{Handle: fmt.Sprint("#", len(h.entries))}); !utf8.ValidString(page) {
			t.Errorf("a page is ill formed: %q", page)
		}
	}
	h.now = h.now.Add(1e9)
	h.addRaw("user", fmt.Sprintf(`{"role":"user","timestamp":%d,"content":"Never drop the lone \ud83d half."}`, h.now.UnixMilli()))
	for h.budget = 700; h.budget > 640; h.budget-- {
		checkText(h, h.fits("🙂漢 lone half"))
	}
}

func TestTheLiveTurnIsLeftToTheHost(t *testing.T) {
	h := newGateway(t).main()
	h.evict()
	const prompt = "Rename the zeppelin module everywhere."
	opening, before := h.turn(prompt), h.ask(prompt)
	h.add("user", prompt)
	for i := range 100 {
		h.run("grep zeppelin", prose(i, 20))
	}
	h.sync()
	opening.MidTurn = true
	plan, err := h.Assemble(t.Context(), h.ref, opening)
	if must(t, err); plan.Checkpoint != before.Checkpoint || plan.Tail != before.Tail {
		t.Errorf("the turn's own messages changed its plan from %+v to %+v", before.Plan, plan)
	}
	opening.Budget = 1000
	plan, err = h.Assemble(t.Context(), h.ref, opening)
	must(t, err)
	wantOut(t, request{Plan: plan}.pack(), "zeppelin")

	h.add("assistant", textBlocks("Renamed."))
	if n := strings.Count(h.fits("Thanks.").String(), prompt); n == 0 {
		t.Error("the newest request is gone on the next turn")
	}
}

func TestAStoreBehindTheHostPlansNothing(t *testing.T) {
	h := newGateway(t).main()
	h.evict()
	h.sync()
	h.exchange("The newest request.", prose(1, 20_000))
	if plan, err := h.Assemble(t.Context(), h.ref, h.turn("Next.")); !errors.Is(err, engine.ErrBehind) {
		t.Errorf("Assemble = %+v, %v; want ErrBehind, as the newest messages' size is unknown", plan, err)
	}
	wantIn(t, h.fits("Next.").String(), "The newest request.")
}

func TestCJKIsCountedAndFound(t *testing.T) {
	h := newGateway(t).main()
	h.budget = 3000
	h.exchange("我们把Kestrel服务部署在杭州机房。", "好的。")
	h.exchange("会議は札幌で開きます。", "承知しました。")
	h.exchange("서버는 부산에 있습니다.", "알겠습니다.")
	for i := range 40 {
		h.exchange(fmt.Sprint("第", i, "步🙂"), strings.Repeat("今天天气很好，我们去公园散步吧。🎉", 12))
		h.fits("继续")
	}
	for query, want := range map[string]string{"杭州": "杭州机房", "kestrel": "Kestrel服务", "札幌": "札幌で", "부산": "부산에"} {
		wantIn(t, h.recall(engine.Lookup{Query: query}), want)
	}
}

func TestHugeResultsFitAndStayReachable(t *testing.T) {
	h := newGateway(t).main()
	h.budget = 32_000
	h.add("user", "Build it all.")
	h.run("make world", listing("world", 90_000)) // 5 MB that no middleware saw
	h.fits("Again.")
	wantIn(t, h.recall(engine.Lookup{Handle: "#3", Line: 45_000}), "unit 45000 of")

	h.add("user", "Again.")
	room := h.budget
	for i := range 20 {
		output := listing(fmt.Sprint("part", i), 1100)
		short := h.runShrunk(fmt.Sprint("make part", i), output, room)
		if room -= text.Tokens(short); room < 0 {
			t.Fatalf("result %d overflows the turn", i)
		}
		if s, _ := h.read(shrunkHandle.FindString(short)); s != output {
			t.Errorf("result %d does not come back whole", i)
		}
	}
	h.fits("Done?")
}

func TestImagesCountButAreNotStored(t *testing.T) {
	h := newGateway(t).main()
	data := strings.Repeat("iVBORw0KGgoAAAANSUhEUg", 5000)
	for i := range 50 {
		h.add("user", []object{{"type": "text", "text": fmt.Sprint("Screenshot ", i)}, {"type": "image", "data": data, "mimeType": "image/png"}})
		h.add("assistant", textBlocks("Seen."))
		if r := h.fits("Next."); r.Tail > len(h.entries)-2 {
			t.Fatalf("the newest image is not sent: the tail starts at %d of %d", r.Tail, len(h.entries))
		}
	}
	wantIn(t, h.recall(engine.Lookup{Handle: "#1"}), "images, not kept: 1")
	wantOut(t, h.disk(), data[:40])
}

func TestCompactingTwiceReportsNothingToFree(t *testing.T) {
	h := newGateway(t).main()
	h.budget = 170_000
	for range 105 {
		h.work(2000)
	}
	first := h.compact(engine.Compaction{Budget: h.budget})
	if !first.Done || first.Checkpoint == "" || first.Before < 200_000 || first.After > h.budget/4 {
		t.Errorf("the first compaction went from %d to %d tokens, done: %t", first.Before, first.After, first.Done)
	}
	if second := h.compact(engine.Compaction{}); second.Done || second.After != first.After {
		t.Errorf("the second compaction gave %+v, want nothing done at %d tokens", second, first.After)
	}
	h.budget = -500 // the host's own prompt is over the window
	for range 2 {
		if r := h.ask("Go on."); len(r.parts) != 0 {
			t.Errorf("with no room, %d messages are sent", len(r.parts))
		}
	}
}

func TestDetailReturnsWithALargerWindow(t *testing.T) {
	h := newGateway(t).main()
	for i := range 60 {
		h.exchange(fmt.Sprint("Describe lot ", i, "."), prose(i, 600))
	}
	var sizes []int
	for _, h.budget = range []int{200_000, 1500, 200_000} {
		sizes = append(sizes, h.fits("Go on.").size())
		h.exchange("Go on.", "Yes.")
	}
	if sizes[2] <= 1500 {
		t.Errorf("the requests had %v tokens; the last is as lean as in the small window", sizes)
	}
	h.budget = 3000
	h.fits("Go on.")
	h.work(2000)
	if out := h.compact(engine.Compaction{}); out.After > h.budget {
		t.Errorf("a compaction that names no budget left %d tokens, over the last budget of %d", out.After, h.budget)
	}
}

func TestAMessagePastALimitNeverBlocksItsSession(t *testing.T) {
	for name, arguments := range map[string]string{
		"too deep":  `{"a":` + strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000) + "}",
		"too large": `{"a":"` + strings.Repeat("word ", 4<<20) + `"}`,
		"not JSON":  `{"a":"` + strings.Repeat("word ", 20_000) + `",}`,
	} {
		t.Run(name, func(t *testing.T) {
			h := newGateway(t).main()
			h.exchange("Never delete the archive.", "Understood.")
			h.now = h.now.Add(1e9)
			h.addRaw("assistant", fmt.Sprintf(`{"role":"assistant","content":[{"type":"toolCall","id":"c1","name":"x","arguments":%s}],"timestamp":%d}`,
				arguments, h.now.UnixMilli()))
			h.result("c1", "x", "done")
			h.exchange("Still there?", "Yes.")
			r := h.fits("Good.")
			if r.Tail != 4 {
				t.Errorf("the tail starts at %d, want 4: after the message and its result", r.Tail)
			}
			wantIn(t, r.Checkpoint, "Never delete the archive.")
			wantIn(t, h.recall(engine.Lookup{Handle: "#3"}), "not kept")
		})
	}
}
