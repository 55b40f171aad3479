"""How a command ends."""

import sys

ANSWERED, FAILED, BAD_INPUT = range(3)


def complain(message: str, status: int) -> int:
    """Print a message on the standard error stream, and return the exit status."""
    print(f"locuslab: {message}", file=sys.stderr)
    return status
