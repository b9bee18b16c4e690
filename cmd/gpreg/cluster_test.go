//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/need"
)

func TestClusterRunsEveryKindOfSearch(t *testing.T) {
	need.Time(t)
	b := newTestbed(t).serve()
	b.worker("--allow-code")
	b.worker("--allow-code")
	table := "x,z,y,w\n"
	for i := range 40 {
		x, z := 1+float64(i)/8, 2+math.Sin(float64(i))
		table += fmt.Sprintf("%v,%v,%v,%v\n", x, z, 3*x/z, x*x+z)
	}
	b.write("table.csv", table)
	kinds := "t,x,lot,grade,load,level\n"
	for i := range 40 {
		t, x := float64(i)/16, 1+i*7%12
		kinds += fmt.Sprintf("%v,%d,%c,%s,%d,%v\n", t, x, 'a'+i%2, []string{"low", "mid", "top"}[(x-1)/4], (2+i%2)*x, math.Exp(-t/2))
	}
	b.write("kinds.csv", kinds)
	const fitKind = "fit kinds.csv --generations 1 --max-size 5 "
	b.write("items.txt", "4 10\n10 5\n40 4\n30 6\n50 3\n")
	for command, holds := range map[string]func(clusterResult) bool{
		"fit table.csv --target y --ignore w -o model.json":                              func(r clusterResult) bool { return r.Best.Formula == "3*x/z" && r.Stopped == "solved" },
		"fit table.csv --target y --ignore w --loss huber --template x*f(z)":             func(r clusterResult) bool { return r.Best.RMSE < 1e-12 },
		"fit table.csv --target y --ignore w --engine classic --generations 30":          func(r clusterResult) bool { return r.Best.RMSE < 1e-5 },
		"fit table.csv --target y,w":                                                     func(r clusterResult) bool { return len(r.Targets) == 2 && r.Stopped == "solved" },
		fitKind + "--features x --target load --group lot --bootstrap 1":                 func(r clusterResult) bool { return r.Best.Formula == "k1*x" },
		fitKind + "--features x --target grade --holdout 0.2":                            func(r clusterResult) bool { return len(r.Targets) == 3 },
		fitKind + "--features level --target level --ode t":                              func(r clusterResult) bool { return r.Best.Formula == "-level/2" },
		"ga --problem onemax --size 301 --islands 3":                                     func(r clusterResult) bool { return r.Best.Fitness == 301 && r.Stopped == "solved" },
		"ga --problem knapsack --input items.txt --stagnation 50":                        func(r clusterResult) bool { return r.Best.Fitness == 90 && r.Stopped == "stagnation" },
		"ga --problem zdt1 --generations 200":                                            func(r clusterResult) bool { return len(r.Front) == 100 && r.Generations == 200 },
		"es --problem sphere --size 5 --strategy cma --runs 2":                           func(r clusterResult) bool { return len(r.Runs) == 2 && r.Best.Fitness < 1e-8 },
		"es --minimize (x-1)^2+n --var x=-5:5 --var n=2:9:int --evaluations 20000":       func(r clusterResult) bool { return math.Abs(r.Best.Fitness-2) < 1e-6 && r.Stopped == "evaluations" },
		"es --minimize a+b --minimize -a --var a=binary --var b=binary --generations 20": func(r clusterResult) bool { return len(r.Front) == 2 },
	} {
		if r := b.client(command).result(0); !holds(r) || r.Device != "cluster" || r.Workers < 1 || r.Evaluations < 1 {
			t.Errorf("%s: got %+v", command, r)
		}
	}

	r := b.client("es --model y=model.json --maximize y --var x=1:2 --var z=2:3 --generations 300 --save-population members.csv").result(0)
	if members := contentOf(t, filepath.Join(b.dir, "members.csv")); math.Abs(r.Best.Fitness-3) > 1e-6 || strings.Count(members, "\n") < 2 {
		t.Errorf("a model: got %+v and\n%s", r, members)
	}
	if r := b.client("es --problem rastrigin --size 1000 --runs 50 --time 3").result(0); len(r.Runs) == 0 || len(r.Runs) > 5 || r.Warnings[0].Code != "runs_left_out" {
		t.Errorf("too many runs: got %+v", r)
	}
	b.client("es --minimize log(-x) --var x=1:2 --generations 3").exits(3, "no point had a finite value")
	if kept := b.jobsKept(); kept != 0 {
		t.Errorf("the server still has %d streams of jobs", kept)
	}
}

func TestWorkerRunsCodeOnlyIfAllowed(t *testing.T) {
	need.Time(t)
	const command = "es --minimize cost --var x=-5:5 --var y=-5:5 --generations 3 --cluster-wait 1s --exec"
	sideBySide(t, map[string]func(*testbed){
		"command": func(b *testbed) {
			b.serve().worker()
			b.client(command, "simulator calls").exits(1, "only with --allow-code")
			if _, err := os.Stat(filepath.Join(b.dir, "calls")); err == nil {
				b.t.Error("the command was run")
			}
			b.worker("--allow-code", "--log", "log")
			r := b.client(command, "simulator calls").result(0)
			if logged := strings.Count(contentOf(b.t, filepath.Join(b.dir, "log")), "\n"); r.Workers != 1 || r.Evaluations != logged {
				b.t.Errorf("got %+v, with %d evaluations logged", r, logged)
			}
			b.client(command, "echo broken >&2; exit 7").exits(1, "\nbroken\n")
		},
		"C file": func(b *testbed) {
			need.Program(b.t, "cc")
			b.start("starter my.c").exits(0, "")
			b.serve().worker()
			b.client("ga --problem my.c --generations 3 --cluster-wait 1s").exits(1, "only with --allow-code")
			b.worker("--allow-code")
			if r := b.client("ga --problem my.c --generations 3").result(0); r.Workers != 1 {
				b.t.Errorf("got %+v", r)
			}
		},
	})
}

func TestClusterIsClosedToStrangers(t *testing.T) {
	need.Time(t)
	t.Parallel()
	b := newTestbed(t)
	b.start("serve --listen :0").exits(2, "needs a token and TLS")
	b.start("serve --setup keys").exits(0, "")
	b.start("serve --setup keys").exits(1, "holds credentials already")
	b.start("serve --listen 0.0.0.0:0 --token-file keys/token").exits(2, "needs a token and TLS")
	token := strings.TrimSpace(contentOf(t, filepath.Join(b.dir, "keys/token")))
	b.serve("--token-file", "keys/token", "--tls-cert", "keys/cert.pem", "--tls-key", "keys/key.pem")

	b.write("wrong", "a-token-of-another-cluster\r\n")
	for _, command := range []string{"ga --problem onemax", "worker"} {
		command += " --cluster " + b.url
		b.start(command+" --tls-ca keys/cert.pem").exits(1, "needs a token")
		b.start(command+" --tls-ca keys/cert.pem --token-file wrong").exits(1, "refuses the token")
		b.start(command+" --token-file keys/token").exits(1, "cannot trust the server")
	}
	inURL := b.start("worker --cluster " + strings.Replace(b.url, "//", "//"+token+"@", 1))
	inURL.exits(2, "put the token in GPREG_TOKEN")

	b.env = []string{tokenVariable + "=" + token}
	worker := b.worker("--tls-ca", "keys/cert.pem", "--allow-code")
	client := b.client("es --minimize cost --var x=0:1 --var y=0:1 --generations 2 --tls-ca keys/cert.pem --exec", "env >>environment; simulator calls")
	client.result(0)
	for _, text := range []string{inURL.notes.String(), b.server.notes.String(), worker.notes.String(), client.notes.String(), client.out.String(), contentOf(t, filepath.Join(b.dir, "environment"))} {
		if strings.Contains(text, token) {
			t.Errorf("the token is in\n%s", text)
		}
	}
}

func TestClusterMistakesAreNamed(t *testing.T) {
	need.Time(t)
	sideBySide(t, map[string]func(*testbed){
		"no server": func(b *testbed) {
			b.serve().server.kill()
			b.client("ga --problem onemax").exits(1, "no server answers")
		},
		"no workers": func(b *testbed) {
			b.serve().client("ga --problem onemax --cluster-wait 0.2").exits(1, "has no workers")
			b.client("ga --problem onemax --time 6 --cluster-wait 1h").exits(1, "has no workers")
		},
		"command only on the worker": func(b *testbed) {
			b.serve().worker("--allow-code")
			b.env = []string{"ON_CLIENT=1"}
			b.client("ga --minimize cost --var x=0:1 --var y=0:1 --exec", `test -z "$ON_CLIENT" && dawdler`).exits(1, "fails on this machine")
		},
		"flags": func(b *testbed) {
			b.serve().start("serve --listen "+strings.TrimPrefix(b.url, "nats://")).exits(1, "choose another --listen")
			b.client("ga --problem onemax --device cuda").exits(2, "give --device to gpreg worker")
			b.client("ga --var x=0:1 --exec true --log log").exits(2, "give --log to gpreg worker")
			b.start("ga --problem onemax --tls-ca cert.pem").exits(2, "add --cluster")
			b.start("ga --problem onemax --cluster http://localhost").exits(2, "nats://HOST:4222")
			b.start("serve --listen 127.0.0.1:0 --store store").exits(1, "another server keeps")
			b.start("ga --problem onemax --cluster=").exits(2, "give a value")
			b.start("worker").exits(2, "--cluster URL")
			b.start("ga --problem onemax --generations 1 --checkpoint run").exits(0, "")
			b.client("ga --problem onemax --resume run").exits(1, "without --cluster")
		},
	})
}
