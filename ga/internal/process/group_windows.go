package process

import (
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// Shell returns the command that runs a line as a user would type it.
func Shell(line string) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + line + `"`}
	return cmd
}

// group is a worker's tree of processes, which can be found only while the worker lives.
type group struct {
	pid  int
	once sync.Once
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags = syscall.CREATE_NEW_PROCESS_GROUP
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{pid: cmd.Process.Pid}, nil
}

func (g *group) kill() {
	g.once.Do(func() { _ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(g.pid)).Run() })
}

func (g *group) end() { g.once.Do(func() {}) }

func hasBytes(*os.File) bool { return false }
