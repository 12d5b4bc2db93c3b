package main

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"compressor/gist"
	"compressor/graph"
	"compressor/internal/chat/transcript"
)

// A session is a chat with the questions that are asked after it.
type session struct {
	graph   *graph.Graph
	meaning *remembered
	probes  []probe
}

// A probe is a line of a corpus's .probes.jsonl.
type probe struct {
	Question, Quote string
	Answer          json.RawMessage
	Evidence        []int // messages
}

// load reads and encodes the sessions in a folder. Their vectors are kept in the folder cache.
func load(dir, cache string, model *gist.Model) (all []*session, err error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.session.jsonl")) // the pattern is sound
	if len(files) == 0 {
		return nil, errors.New("no sessions in " + dir)
	}
	for _, file := range files {
		s := &session{}
		if err := s.read(file); err != nil {
			return nil, err
		}
		if err := s.encode(model, filepath.Join(cache, filepath.Base(file)+".gob")); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

func (s *session) read(file string) error {
	lines, err := os.ReadFile(file)
	probes, probesErr := os.ReadFile(strings.Replace(file, ".session.", ".probes.", 1))
	if err := errors.Join(err, probesErr); err != nil {
		return err
	}
	for line := range strings.Lines(string(probes)) {
		var p probe
		if err := json.Unmarshal([]byte(line), &p); err != nil {
			return err
		}
		s.probes = append(s.probes, p)
	}
	messages, err := transcript.Parse(string(lines))
	s.graph = graph.Of(messages, graph.Options{IndexToolResults: true})
	return err
}

func (s *session) encode(model *gist.Model, file string) error {
	kept := shelf{}
	if f, err := os.Open(file); err == nil {
		_ = gob.NewDecoder(f).Decode(&kept) // what cannot be read is encoded again
		f.Close()
	}
	s.meaning = &remembered{Vectors: model.Vectors(s.graph, kept), near: map[string][]gist.Match{}}
	visit := func(_ context.Context, fn func(*gist.Vectors) error) error { return fn(s.meaning.Vectors) }
	if err := model.CatchUp(context.Background(), visit, func(int) {}); err != nil {
		return err
	}
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(f).Encode(kept), f.Close())
}

// A shelf holds vectors by tag and message.
type shelf map[string]map[int][]byte

func (s shelf) StoredVectors(tag string) iter.Seq2[int, []byte] { return maps.All(s[tag]) }

func (s shelf) StoreVectors(message int, tag string, data []byte) error {
	if s[tag] == nil {
		s[tag] = map[int][]byte{}
	}
	s[tag][message] = data
	return nil
}

// remembered encodes each question once, however often it is asked.
type remembered struct {
	*gist.Vectors
	near map[string][]gist.Match
}

func (r *remembered) Near(text string) []gist.Match {
	if _, known := r.near[text]; !known {
		r.near[text] = r.Vectors.Near(text)
	}
	return r.near[text]
}
