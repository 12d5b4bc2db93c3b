package encoder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"compressor/gist/encoder/internal/kernel"
)

// A network is BERT, as in Devlin et al. 2018, arXiv:1810.04805. This file reads it, and forward.go runs it.
type network struct {
	config
	weights *weights

	wordsOffset   int // where the words' embeddings start in the file
	positions     kernel.Matrix
	segments      kernel.Matrix
	embeddingNorm layerNorm
	layers        []layer
}

// config is what we need of config.json.
type config struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	Width        int     `json:"hidden_size"`
	InnerWidth   int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Words        int     `json:"vocab_size"`
	Positions    int     `json:"max_position_embeddings"`
	Segments     int     `json:"type_vocab_size"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

type layer struct {
	query, key, value, merge linear
	attentionNorm            layerNorm
	expand, contract         linear
	outputNorm               layerNorm
}

type linear struct {
	weight kernel.Matrix
	bias   []float32
}

type layerNorm struct {
	gain, bias []float32
	epsilon    float32
}

func openNetwork(dir string) (*network, error) {
	c, err := readConfig(filepath.Join(dir, configFile))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}
	w, err := openWeights(filepath.Join(dir, weightsFile))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", weightsFile, err)
	}
	n := &network{config: c, weights: w}
	if n.findTensors(); w.err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", weightsFile, w.err), w.close())
	}
	return n, nil
}

func readConfig(path string) (config, error) {
	c := config{PositionType: "absolute"}
	data, err := readJSON(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	// This is beyond any real model, and keeps products of sizes from overflowing.
	const maxSize = 1 << 24
	sizes := []int{c.Width, c.InnerWidth, c.Heads, c.Layers, c.Words, c.Positions, c.Segments}
	switch {
	case c.Type != "bert" || c.Activation != "gelu" || c.PositionType != "absolute":
		return c, errors.New("only BERT models with GELU and absolute positions are supported")
	case slices.Min(sizes) < 1 || slices.Max(sizes) > maxSize:
		return c, errors.New("a size is missing or out of range")
	case c.Positions < MaxTokens:
		return c, fmt.Errorf("the model must take at least %d tokens", MaxTokens)
	case c.Width%(c.Heads*kernel.TileCols) != 0 || c.InnerWidth%kernel.TileCols != 0:
		return c, fmt.Errorf("the widths of the heads and layers must be multiples of %d", kernel.TileCols)
	}
	return c, nil
}

// readJSON returns a JSON file's bytes, without the byte order mark that an editor may have added.
func readJSON(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// findTensors points the network at its weights, and leaves any failure in n.weights.err.
func (n *network) findTensors() {
	w := n.weights
	findLinear := func(name string, outputs, inputs int) linear {
		return linear{w.matrix(name+".weight", outputs, inputs), w.floats(name+".bias", outputs)}
	}
	findNorm := func(name string) layerNorm {
		return layerNorm{w.floats(name+".LayerNorm.weight", n.Width), w.floats(name+".LayerNorm.bias", n.Width), n.Epsilon}
	}
	n.wordsOffset, _ = w.locate("embeddings.word_embeddings.weight", n.Words, n.Width)
	n.positions = w.matrix("embeddings.position_embeddings.weight", n.Positions, n.Width)
	n.segments = w.matrix("embeddings.token_type_embeddings.weight", n.Segments, n.Width)
	n.embeddingNorm = findNorm("embeddings")
	for i := 0; i < n.Layers && w.err == nil; i++ {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		n.layers = append(n.layers, layer{
			query:         findLinear(prefix+"attention.self.query", n.Width, n.Width),
			key:           findLinear(prefix+"attention.self.key", n.Width, n.Width),
			value:         findLinear(prefix+"attention.self.value", n.Width, n.Width),
			merge:         findLinear(prefix+"attention.output.dense", n.Width, n.Width),
			attentionNorm: findNorm(prefix + "attention.output"),
			expand:        findLinear(prefix+"intermediate.dense", n.InnerWidth, n.Width),
			contract:      findLinear(prefix+"output.dense", n.Width, n.InnerWidth),
			outputNorm:    findNorm(prefix + "output"),
		})
	}
}
