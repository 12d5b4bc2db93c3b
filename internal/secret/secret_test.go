package secret

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

const random = "q7Lw2Zr9Xk4Tn8Vb3Hs6Jd1Mf5Gc0PyAe"

// In each case the credentials stand between « and ».
var cases = []string{
	"use «sk-ant-api03-" + random + "» now",
	"«ghp_" + random + "»\n«AKIA" + "Q7LW2ZR9XK4TN8VB»",
	"bot123456789:«AA" + random + "»/getMe",
	"«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + random + "».",
	"postgres://app:«p@ss:w0rd»@db.internal:5432/app",
	"Authorization: Bearer «" + random + "»",
	"Authorization: Basic «dXNlcjpwYXNz1g==»",
	"DB_PASSWORD=«swordfish»\nAWS_SECRET_ACCESS_KEY=«" + random + "/+a»",
	`{"apiKey": "«` + random + `»", "password": "«swordfish»"}`,
	"My password is «hunter2». The password for the router is «Tr0ub4dor!»",
	"密码是«hunter2»，mi contraseña es «hunter2». パスワードは«hunter2»です。密码是错的",
	"GITHUB_PAT=«" + random + "» APP_KEY=«" + random + "» https://discord.com/api/webhooks/123456789012345678/«" + random + random + "»",
	"curl -s -H 'Authorization: Bearer «" + random + "»' -u 'ana:«swordfish»' https://host",
	"mysql -u root -p«swordfish» app; sshpass -p «hunter2» ssh host",
	"curl -u ana https://host; curl -u ana:$PASS x; mysql -u root -p app; mysql app | sort -pq",
	"mysql --password «hunter2» -h db",
	"https://host/x?access_token=«" + random + "»&page=2",
	"-----BEGIN RSA PRIVATE" + " KEY-----\n«" + random + random + "»\n«Ab3=»\n-----END RSA PRIVATE KEY-----\nok",
	"-----BEGIN PRIVATE" + " KEY-----\n  2\t«" + random + random + "»\n(cut)",

	"commit 3f786850e387550fdab836ed7e6dc881de23001b, token: 123e4567-e89b-12d3-a456-426614174000",
	"token = getToken(); password = form.password2; secret := sha256Digest",
	`password: string; apiKey: process.env.API_KEY; password = "${DB_PASSWORD}"`,
	`{"password": 123456, "list": ["password=", 12345678, "x"], "maxToken": "4096"}`,
	"the password is wrong; a bearer token; Basic authentication/authorization",
	"npm_config_registry_fetch_retries sk-learn-is-a-python-library https://host:8080/a@b",
	`cacheKey = "` + random + `"; password: "Enter your password"`,
}

func split(c string) (text, masked string) {
	for i, part := range strings.Split(strings.ReplaceAll(c, "»", "«"), "«") {
		if text += part; i%2 == 1 {
			part = placeholder
		}
		masked += part
	}
	return text, masked
}

func quoted(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return out.String()
}

func TestMask(t *testing.T) {
	for _, c := range cases {
		text, want := split(c)
		for text, want := range map[string]string{text: want, quoted(text): quoted(want)} {
			if got := Mask(text); got != want {
				t.Errorf("Mask(%q) = %q, want %q", text, got, want)
			}
		}
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { Mask("func main() { run(https://host/a_rather_long_path_name) }") }); n != 0 {
		t.Errorf("Mask allocated %v times, want 0", n)
	}
}

func FuzzMask(f *testing.F) {
	for _, c := range cases {
		text, _ := split(c)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, text := range []string{text, quoted(text)} {
			got := Mask(text)
			if Mask(got) != got || strings.Count(got, "\n") != strings.Count(text, "\n") ||
				json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
				t.Errorf("Mask(%q) = %q, want a stable result with the same lines and valid JSON", text, got)
			}
		}
	})
}

func BenchmarkMask(b *testing.B) {
	code, err := os.ReadFile("secret.go")
	if err != nil {
		b.Fatal(err)
	}
	text := string(code)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Mask(text)
	}
}
