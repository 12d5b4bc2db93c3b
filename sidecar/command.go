package sidecar

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/store"
	"compressor/internal/workspace"
	pb "compressor/proto/compressor/v1"
)

const (
	commandHelp = "- `/compressor status`: size, bill and saving\n" +
		"- `/compressor why [QUESTION]`: what the model sees\n" +
		"- `/compressor search WORDS`: what was said, and whether the model sees it\n" +
		"- `/compressor pin [RULE or #38]`: send it every time, or list the pins and rules\n" +
		"- `/compressor unpin WORDS`: take out a pin, a rule or any wrong line\n" +
		"- `/compressor forget PHRASE`: erase it from this chat's history, after asking"
	ownerOnly = "Only the owner can do that. OpenClaw's `commands.ownerAllowFrom` says who that is."

	chatHits = 5
)

// A command is one use of /compressor.
type command struct {
	*Console
	engine  *engine.Engine
	session store.Ref
	now     time.Time
	text    string // what follows the verb
	isOwner bool
	steered bool // it has changed what the next request holds
}

// Command answers /compressor on the sender's own session.
func (c *Console) Command(ctx context.Context, req *pb.CommandRequest) (*pb.CommandResponse, error) {
	args := strings.TrimSpace(req.GetArgs())
	rest := strings.TrimLeftFunc(args, func(r rune) bool { return !unicode.IsSpace(r) })
	cmd := command{
		Console: c, engine: c.service.engine, session: ref(req.GetSession()), now: c.service.host(req.GetHost()).Now,
		text: strings.TrimSpace(rest), isOwner: req.GetOwner(),
	}
	answer, err := cmd.run(ctx, strings.ToLower(strings.TrimSuffix(args, rest)))
	if err != nil {
		answer = report.ChatError(err)
	}
	return &pb.CommandResponse{Text: strings.TrimSpace(answer), Steered: cmd.steered}, nil
}

func (c *command) run(ctx context.Context, verb string) (string, error) {
	switch {
	case verb == "status":
		return c.status(ctx)
	case verb == "why":
		x, err := report.Explain(ctx, c.engine, c.session, c.text, c.now)
		return report.ChatWhy(x), err
	case (verb == "pin" || verb == "unpin") && c.text == "":
		x, err := report.Explain(ctx, c.engine, c.session, "", c.now)
		return report.ChatRules(x), err
	case c.text == "" || !slices.Contains([]string{"pin", "unpin", "search", "forget", "confirm"}, verb):
		return commandHelp, nil
	case !c.isOwner:
		return ownerOnly, nil
	case verb == "pin":
		rule, err := c.engine.Pin(ctx, c.session, c.text, c.now)
		c.steered = err == nil
		return report.ChatPinned(rule), err
	case verb == "unpin":
		rule, err := c.engine.Unpin(ctx, c.session, c.text, c.now)
		c.steered = err == nil
		return report.ChatUnpinned(rule), err
	case verb == "search":
		results, err := report.Search{Words: c.text, Session: c.session, PerPage: chatHits, Now: c.now}.Run(ctx, c.engine)
		return report.Style{Zone: c.now.Location()}.ChatResults(c.text, results), err
	case verb == "forget":
		return c.offerToForget(ctx)
	}
	return c.confirm(ctx)
}

func (c *command) status(ctx context.Context) (string, error) {
	status, err := report.StatusOf(ctx, c.engine, c.session, c.now)
	var all *report.Totals
	// Others read the answer in a group, and the other sessions are none of their business.
	if c.isOwner && status.Kind == chat.PrivateSession {
		all = new(report.OverviewOf(ctx, c.engine, c.now).Totals)
	}
	return report.ChatStatus(status, all), err
}

// Forgetting cannot be undone, so it takes two commands. The first says what would
// go, and gives a code for the second. Neither answer repeats the phrase, as the
// host keeps them in its transcript.

// An offer is a phrase that one code will erase from one session, for a short time.
type offer struct {
	phrase, code string
	ends         time.Time
}

const (
	offerLasts  = 5 * time.Minute
	otherCopies = "OpenClaw's own transcript, other chats and what the agent itself wrote into its memory files keep their copies."
)

func (c *command) offerToForget(ctx context.Context) (string, error) {
	if c.session.Ephemeral {
		return "Nothing of an incognito chat is stored. Delete the chat to be rid of it.", nil
	}
	c.offers.Delete(c.session)
	o := &offer{phrase: strings.Trim(c.text, "\"“”`"), code: fmt.Sprint(1000 + rand.IntN(9000)), ends: c.now.Add(offerLasts)}
	if strings.TrimSpace(o.phrase) == "" { // the store would take that for all of the session
		return commandHelp, nil
	}
	found, err := workspace.Forget(ctx, c.engine.Store, store.Forgetting{Session: c.session, Phrase: o.phrase, DryRun: true})
	if err != nil || report.Erasure(found) == "" {
		return "Nothing in this chat's history has exactly those words. `/compressor search WORDS` shows how they were written.", err
	}
	c.offers.Store(c.session, o)
	time.AfterFunc(offerLasts, func() { c.offers.CompareAndDelete(c.session, o) })
	return fmt.Sprintf("That would erase the phrase from %s, for good. %s\n\nTo go ahead, send `/compressor confirm %s` within five minutes.",
		report.Erasure(found), otherCopies, o.code), nil
}

func (c *command) confirm(ctx context.Context) (string, error) {
	waiting, _ := c.offers.LoadAndDelete(c.session)
	o, _ := waiting.(*offer)
	if o == nil || o.code != c.text || c.now.After(o.ends) {
		return "That code is wrong or too old, so nothing was forgotten. Begin again with `/compressor forget PHRASE`.", nil
	}
	gone, err := workspace.Forget(ctx, c.engine.Store, store.Forgetting{Session: c.session, Phrase: o.phrase})
	if c.steered = true; err != nil {
		return "", fmt.Errorf("%w; not all may be forgotten yet, so ask again", err)
	}
	return fmt.Sprintf("Forgotten, in %s. %s", cmp.Or(report.Erasure(gone), "all of this chat"), otherCopies), nil
}
