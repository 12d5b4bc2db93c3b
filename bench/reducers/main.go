// Reducers measures the shrink package on a folder of recorded sessions.
//
//	go run ./bench/reducers [-show] [FOLDER]    tokens saved on tool results
//	go run ./bench/reducers -prose [FOLDER]     keywords kept of conversations
//
// FOLDER holds NAME.session.jsonl files of one message a line. It defaults to
// corpus/agent, or corpus/seed, under $SHARED (../shared).
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/text"
)

func main() {
	log.SetFlags(0)
	prose := flag.Bool("prose", false, "shrink each conversation as prose")
	show := flag.Bool("show", false, "print every shrunk text")
	flag.Parse()

	measure, corpus := measureResults, "agent"
	if *prose {
		measure, corpus = measureProse, "seed"
	}
	shared := cmp.Or(os.Getenv("SHARED"), "../shared")
	sessions, err := load(cmp.Or(flag.Arg(0), filepath.Join(shared, "corpus", corpus)))
	if err != nil {
		log.Fatal(err)
	}
	text.LoadTokenizer()
	measure(sessions, *show)
}

func load(dir string) ([][]chat.Message, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var sessions [][]chat.Message
	for _, f := range files {
		if !strings.HasSuffix(f.Name(), ".session.jsonl") {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, f.Name()))
		if err != nil {
			return nil, err
		}
		var session []chat.Message
		for line := range strings.Lines(string(data)) {
			if strings.TrimSpace(line) == "" {
				continue
			}
			m, err := chat.Parse("", line)
			if err != nil {
				return nil, fmt.Errorf("%s: message %d: %w", f.Name(), len(session)+1, err)
			}
			session = append(session, m)
		}
		sessions = append(sessions, session)
	}
	if len(sessions) == 0 {
		return nil, fmt.Errorf("no *.session.jsonl files in %s", dir)
	}
	return sessions, nil
}
