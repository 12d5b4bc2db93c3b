package report

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"compressor/internal/store"
	"compressor/internal/store/sqlite"
	"compressor/internal/text"
)

// A Trouble is something wrong with a store, told so that its owner can act.
type Trouble struct {
	Agent  string `json:"agent"`
	What   string `json:"what"`
	Lost   string `json:"lost"`
	Remedy string `json:"remedy"`
	Detail string `json:"detail"` // the error, or the files
	// Mended says that the store is in use again, so a report lacks nothing that still exists.
	Mended bool `json:"mended"`
}

// TroubleOf explains why something could not be read from a store.
func TroubleOf(what string, err error) Trouble {
	t := Trouble{
		What: what + " cannot be read.", Detail: err.Error(),
		Lost:   "Nothing was deleted. Until this is mended it is missing here, and its turns get only the newest messages that fit.",
		Remedy: `Check that the disk has room and that the state folder is yours to read and write, then run "openclaw compressor doctor".`,
	}
	switch {
	case errors.Is(err, sqlite.ErrNewer):
		t.Remedy = "A newer compressor wrote it. Upgrade the plugin."
	case errors.Is(err, fs.ErrPermission):
		t.Remedy = "Give the Gateway's user the right to read and write the state folder and its files."
	}
	return t
}

func unreadableAgent(agent string, err error) Trouble {
	t := TroubleOf(fmt.Sprintf("The store of agent %q", agent), err)
	t.Agent = agent
	return t
}

func unreadableSession(s Summary, err error) Trouble {
	t := TroubleOf(fmt.Sprintf("The session %q", s.Heading()), err)
	t.Agent = s.Agent
	return t
}

func damageInAll(st *store.Store) (troubles []Trouble) {
	agents, _ := st.Agents() // list reports that
	for _, agent := range agents {
		troubles = append(troubles, damageIn(st, agent, "")...)
	}
	return troubles
}

// damageIn reports the damaged files of an agent, or of one of its sessions.
func damageIn(st *store.Store, agent, id string) []Trouble {
	files := st.DamagedFiles(agent, id)
	if len(files) == 0 {
		return nil
	}
	return []Trouble{{
		Agent: agent, Mended: true, Detail: strings.Join(files, "\n"),
		What: fmt.Sprintf("The store of agent %q has %s.", agent, text.Counted(len(files), "damaged file")),
		Lost: "Messages come back from OpenClaw at each chat's next turn, and until then its session may be short or missing here. " +
			"Pins, the originals of shortened results and past bills may be lost.",
		Remedy: "Check the disk, send a message in each chat, and look over its pins. Then delete any files that are still listed.",
	}}
}
