package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"compressor/gist/encoder"
	"compressor/internal/engine"
)

// checkModel checks that the model in the settings gives vectors. Without it
// recall still works, by words alone, so nothing here is a fault.
func checkModel(setting string, illegible []string) Finding {
	name, err := tryModel(setting)
	switch {
	case err == nil && len(illegible) > 0 && name != encoder.Multilingual:
		return Finding{
			"model", Warning, fmt.Sprintf("%s cannot read the language of %s, so recall there goes by words alone", name, strings.Join(illegible, ", ")),
			"Run `openclaw config set plugins.entries.compressor.config.model " + encoder.Multilingual +
				"` and `openclaw compressor model fetch`, then restart the Gateway.",
		}
	case err == nil:
		return Finding{Check: "model", Status: OK, Detail: name + " works"}
	case errors.Is(err, encoder.ErrOff):
		return Finding{Check: "model", Status: OK, Detail: "turned off, so recall goes by words alone"}
	}
	remedy := "Set model to the name of a known model or to a folder that holds one, or remove that setting."
	if model, known := encoder.Known(setting); known {
		remedy = "Run `openclaw compressor model fetch`, then restart the Gateway."
		if errors.Is(err, encoder.ErrMissing) {
			remedy = "Run `openclaw compressor model fetch`."
			err = fmt.Errorf("%s is not installed", model.Name)
		}
	}
	return Finding{"model", Warning, fmt.Sprintf("recall goes by words alone: %v", err), remedy}
}

func tryModel(setting string) (name string, err error) {
	e, err := encoder.Open(setting)
	if err != nil {
		return "", err
	}
	defer e.Close()
	_, err = e.Encode("Does the model work?")
	return e.Model().Name, err
}

// illegibleSessions names those of the newest sessions whose language the model cannot read.
func illegibleSessions(ctx context.Context, e *engine.Engine) (names []string, err error) {
	const newest, telling = 5, 20 // sessions; messages from which a session shows its language
	all, err := e.Store.List()
	for _, l := range all[:min(len(all), newest)] {
		illegible := false
		err = errors.Join(err, e.Glance(ctx, l.Ref, func(s *engine.Session) error {
			illegible = len(s.Graph.Messages) >= telling && s.Vectors.Illegible()
			return nil
		}))
		if illegible {
			names = append(names, cmp.Or(l.Key, l.ID))
		}
	}
	return names, err
}
