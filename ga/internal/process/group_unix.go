//go:build unix

package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Shell returns the command that runs a line as a user would type it.
func Shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// group is a process group, which a Ctrl-C at the terminal does not reach. Its leader is a
// watchdog that kills it when a pipe closes, as it does however this program ends.
type group struct {
	watchdog *exec.Cmd
	leash    io.Closer

	mutex   sync.Mutex
	isEnded bool // and so its number may belong to another
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	watchdog := Shell(`trap "" HUP INT TERM TTIN TTOU; read line; kill -s KILL 0`)
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	g := &group{watchdog: watchdog, leash: leash}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: watchdog.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.end()
		return nil, err
	}
	return g, nil
}

func (g *group) kill() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.isEnded {
		_ = syscall.Kill(-g.watchdog.Process.Pid, syscall.SIGKILL) // it fails only if all are dead
		g.isEnded = true
	}
}

func (g *group) end() {
	g.kill()
	g.leash.Close()
	_ = g.watchdog.Wait()
}

func hasBytes(pipe *os.File) (has bool) {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) { // a closed pipe has none
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			_, err = unix.Poll(polled, 0)
		}
		has = polled[0].Revents&unix.POLLIN != 0
	})
	return has
}
