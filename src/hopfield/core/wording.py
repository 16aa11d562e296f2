"""Small pieces of wording that messages, pictures and the command line share."""

from hopfield.core.aliases import Shape


def printable(text: object) -> str:
    """`text` with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in str(text))


def counted(count: int, noun: str) -> str:
    """`1 pattern`, `5,000 patterns`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe_shape(shape: Shape) -> str:
    """`8 x 8`, as every message writes a shape."""
    return " x ".join(map(str, shape))
