"""Rewording gpreg's messages for a caller who gave it neither flags nor a file."""

import re

# Where gpreg names lines of its table: outliers, a fault, or a row with no value.
_LINES = re.compile(
    r"\blines? [\d, ]+(?:and \d+(?: more)?)?(?= do(?:es)? not fit)"
    r"|(?:(?<=standard input: )|(?<=, first on ))line \d+"
)


def in_python(message: str) -> str:
    """Name the parameters behind the flags that gpreg suggests most."""
    message = re.sub(r"(?<=pass )--loss (\w+)", r'loss="\1"', message)
    return message.replace("with --set", "with fixed=").removeprefix("standard input: ")


def row_of(line: int) -> int:
    """Return the position, from 0, of the row on a line of a table with a header."""
    return line - 2


def in_rows(text: str) -> str:
    """Name rows by their positions, since the user never saw a file with lines."""

    def rename(match: re.Match[str]) -> str:
        lines = match[0].removeprefix("line")
        return "row" + re.sub(
            r"\d+\b(?! more)", lambda n: str(row_of(int(n[0]))), lines
        )

    return _LINES.sub(rename, text)
