"""How a command ends."""

import sys

ANSWERED, FAILED, BAD_INPUT = range(3)


def complain(message: str, status: int) -> int:
    print(f"locuslab: {message}", file=sys.stderr)
    return status
