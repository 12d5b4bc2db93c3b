package doctor

import (
	"errors"
	"fmt"

	"compressor/gist/encoder"
)

// checkModel checks that the model in the settings gives vectors. Without it
// recall still works, by words alone, so nothing here is a fault.
func checkModel(setting string) Finding {
	name, err := tryModel(setting)
	switch {
	case err == nil:
		return Finding{Check: "model", Status: OK, Detail: name + " works"}
	case errors.Is(err, encoder.ErrOff):
		return Finding{Check: "model", Status: OK, Detail: "turned off, so recall goes by words alone"}
	}
	remedy := "Set model to the name of a known model or to a folder that holds one, or remove that setting."
	if model, known := encoder.Known(setting); known {
		remedy = "Run `openclaw compressor model fetch`, then restart the Gateway."
		if errors.Is(err, encoder.ErrMissing) {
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
