"""Finding and running the gpreg binary."""

import csv
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

# The layout of the tables that run writes, so that gpreg guesses nothing.
LAYOUT = {
    "separator": "comma",
    "decimal": "point",
    "encoding": "utf-8",
    "header": 1,
    "footer": 0,
}


class GpregError(RuntimeError):
    """The gpreg binary is missing, or it reported an error."""


class GpregWarning(UserWarning):
    """A warning from the gpreg binary."""


@dataclass
class Result:
    """What a run printed. If it was interrupted, the output may be empty."""

    output: str
    interrupted: bool


def find(binary: str | os.PathLike[str] | None) -> str:
    """Return the path of the binary. A wrong choice never falls back to another."""
    if binary is not None:
        name, problem = os.fspath(binary), f"binary={binary!r} is not an executable"
    elif name := os.environ.get("GPREG_BINARY", ""):
        problem = f"GPREG_BINARY={name!r} is not an executable"
    else:
        name, problem = "gpreg", "it is not on the PATH"
    path = shutil.which(os.path.expanduser(name))
    if path is None:
        raise GpregError(
            f"cannot find gpreg: {problem}. Build it with `go install ./cmd/gpreg` in "
            "a clone, and put it on the PATH, or give its path in GPREG_BINARY or as "
            "binary=."
        )
    return path


def flags(options: Mapping[str, Any]) -> list[str]:
    """Spell options as flags. None gives no flag, and a list repeats one."""
    words = []
    for name, values in options.items():
        repeated = isinstance(values, Iterable) and not isinstance(values, str)
        if isinstance(values, Mapping):
            raise TypeError(f"{name} takes text, a number or a list, not a dict")
        for value in values if repeated else [values]:
            if value is not None:
                words.append(f"--{name}={value}")
    return words


def quote(column: str) -> str:
    """Protect a column's name in a flag that takes a list."""
    return '"' + column.replace('"', '""') + '"'


def run(
    command: Sequence[str],
    columns: Sequence[str],
    table: NDArray[np.float64],
    verbose: bool = False,
) -> Result:
    """Run gpreg with a table as its standard input, and pass on its complaints."""
    with _scratch() as data, _scratch() as output:
        csv.writer(data, quoting=csv.QUOTE_ALL, lineterminator="\n").writerow(columns)
        for row in table:
            # A whole number loses its ".0", since gpreg reads a group's label as text.
            data.write(",".join([repr(x).removesuffix(".0") for x in row.tolist()]))
            data.write("\n")
        data.seek(0)
        code, lines, interrupted = _wait(
            [*command, *flags(LAYOUT)], data, output, verbose
        )
        output.seek(0)
        result = Result(output.read(), interrupted)
    if interrupted:
        return result
    for line in lines:
        if line.startswith("Warning: "):
            warnings.warn(line.removeprefix("Warning: "), GpregWarning, stacklevel=3)
    if code != 0:
        _, found, message = "\n".join(["", *lines]).partition("\ngpreg: ")
        if not found:
            message = "\n".join([f"{command[0]} ended with status {code}", *lines])
        raise GpregError(message.removeprefix("standard input: "))
    return result


def _scratch() -> IO[str]:
    return tempfile.TemporaryFile("w+", encoding="utf-8", newline="")


def _wait(
    command: Sequence[str], data: IO[str], output: IO[str], verbose: bool
) -> tuple[int, list[str], bool]:
    """Return the exit status, the lines of standard error, and whether Ctrl-C came."""
    lines: list[str] = []
    try:
        # A second signal makes gpreg drop its result. In a session of its own it gets
        # only ours, whether Ctrl-C went to Python alone or to the whole process group.
        process = subprocess.Popen(
            command,
            stdin=data,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise GpregError(f"cannot run {command[0]}: {error.strerror}") from error

    def finish() -> int:
        for line in process.stderr or ():
            lines.append(line.rstrip("\n"))
            if verbose:
                print(line, end="", file=sys.stderr, flush=True)
        return process.wait()

    with process:
        try:
            return finish(), lines, False
        except KeyboardInterrupt:
            if sys.platform != "win32":  # There the console has told gpreg already.
                process.send_signal(signal.SIGINT)
            return finish(), lines, True
        finally:
            process.kill()
            process.wait()
