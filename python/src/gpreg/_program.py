"""Running the gpreg binary. cmd/gpreg/internal/parent describes the link to it."""

from __future__ import annotations

import contextlib
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from ._binary import find_binary
from ._errors import GpregError, warn
from ._messages import in_python, in_rows
from ._progress import Progress

# Windows lets Ctrl-C through only between waits, so none is longer than this.
TICK = 0.1

# These keep Ctrl-C from a child. gpreg would drop its result if it were asked twice.
DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    DETACHED = {"creationflags": _FLAGS}


@dataclass(frozen=True)
class Program:
    """Which gpreg runs, and what it shows."""

    binary: str | os.PathLike[str] | None = None
    verbose: bool = False
    progress: bool | None = False

    def run(self, arguments: Sequence[str], data: IO[bytes]) -> tuple[str, bool]:
        """Run gpreg on some input. Return its output, and whether Ctrl-C ended it.

        The first Ctrl-C asks gpreg for its result so far, and a second one kills it.
        """
        size = data.seek(0, os.SEEK_END)
        data.seek(0)
        with tempfile.TemporaryFile() as output:
            with self.start(arguments, output, size) as process:
                with contextlib.suppress(OSError):  # gpreg has ended, and says why.
                    shutil.copyfileobj(data, process.input)
                    process.input.flush()
                try:
                    process.wait()
                    interrupted = False
                except KeyboardInterrupt:
                    process.stop()
                    process.wait()
                    interrupted = True
            if not interrupted:
                process.complain(accepted=(0,))
            output.seek(0)
            return output.read().decode(), interrupted

    def output(self, arguments: Sequence[str], data: IO[bytes]) -> str:
        """Run a command that is of no use unless it finishes."""
        output, interrupted = Program(self.binary).run(arguments, data)
        if interrupted:
            raise KeyboardInterrupt
        return output

    @contextlib.contextmanager
    def start(
        self, arguments: Sequence[str], output: IO[bytes] | int, input_size: int
    ) -> Iterator[Process]:
        """Start gpreg, and make sure that it has ended when the block does."""
        path = self._path()
        try:
            child = subprocess.Popen(
                [path, *arguments],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.PIPE,
                env={**os.environ, "GPREG_PARENT": str(input_size)},
                **DETACHED,
            )
        except OSError as error:
            raise GpregError(f"cannot run {path}: {error.strerror}") from error
        with contextlib.closing(Process(child, self)) as process:
            yield process

    def _path(self) -> str:
        if self.binary is None:
            try:
                return find_binary()
            except FileNotFoundError as error:
                raise GpregError(str(error)) from None
        if path := shutil.which(os.path.expanduser(self.binary)):
            return path
        raise GpregError(f"binary={self.binary!r} is not an executable; leave it out")


class Process:
    """A running gpreg."""

    def __init__(self, child: subprocess.Popen[bytes], program: Program) -> None:
        assert child.stdin and child.stderr
        self.child, self.input = child, child.stdin
        self._verbose, self._progress = program.verbose, Progress(program.progress)
        self._lines: list[str] = []
        self._arrived: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._reader = threading.Thread(
            target=self._read, args=(child.stderr,), daemon=True
        )
        self._reader.start()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                self._arrived.put(line)
        self._arrived.put(b"")

    def relay(self) -> None:
        """Show the progress and the notes that have arrived."""
        while not self._arrived.empty():
            self._show(self._arrived.get())

    def _show(self, raw: bytes) -> None:
        line = in_rows(raw.decode(errors="replace").rstrip("\r\n"))
        if line.startswith("Progress: "):
            _, share, text = line.split(" ", 2)
            self._progress.show(float(share), text)
        elif line:
            self._lines.append(line)
            if self._verbose:
                self._progress.clear()
                print(line, file=sys.stderr, flush=True)

    def wait(self) -> None:
        while self._reader.is_alive():
            with contextlib.suppress(queue.Empty):
                if not (raw := self._arrived.get(timeout=TICK)):
                    break
                self._show(raw)
        self.relay()
        self.child.wait()

    def stop(self) -> None:
        """Ask for the result so far."""
        # Closing alone would not do, since a forked process may hold the pipe too.
        with contextlib.suppress(OSError, ValueError), self.input:
            self.input.write(bytes(4))

    def close(self) -> None:
        self.child.kill()
        self.child.wait()
        self._reader.join()
        for stream in self.input, self.child.stdout:
            if stream:
                with contextlib.suppress(OSError):
                    stream.close()
        self._progress.clear()

    def complain(self, accepted: Sequence[int]) -> None:
        """Pass on gpreg's warnings, and its error unless the exit code is accepted."""
        for line in self._lines:
            if line.startswith("Warning: "):
                warn(in_python(line.removeprefix("Warning: ")))
        if (code := self.child.returncode) in accepted:
            return
        lines = [
            line for line in self._lines if not line.endswith("--help' for usage.")
        ]
        _, found, message = "\n".join(["", *lines]).partition("\ngpreg: ")
        if not found:
            message = "\n".join([f"gpreg ended with status {code}", *lines])
        raise GpregError(in_python(message))
