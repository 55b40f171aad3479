"""Run the campaign: python3 installer/launch.py --campaign [COUNT [FIRST]]

It prints each fault with its problem's number, which `judge.problem` turns back into the study.
"""

import multiprocessing
import os
import sys
import time
from collections import Counter

from locuslab import engine

from .families import FAMILIES
from .judge import ACCEPTABLE, FAULTS, judge


def main(count=100_000, first=0):
    engine.warm_up()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each core has a worker already
    tally, began = Counter(), time.monotonic()
    with multiprocessing.get_context("spawn").Pool() as pool:
        verdicts = pool.imap_unordered(judge, range(first, first + count), chunksize=len(FAMILIES))
        for done, verdict in enumerate(verdicts, 1):
            if done % 5000 == 0:
                print(f"{done:,} done in {time.monotonic() - began:.0f} s", flush=True)
            tally[verdict.family, verdict.outcome] += 1
            tally["all", verdict.outcome] += 1
            if verdict.outcome in FAULTS:
                print(*verdict, sep=": ", flush=True)
    outcomes = (*ACCEPTABLE, *FAULTS)
    print(f"\n{count:,} problems in {time.monotonic() - began:.0f} s\n", " " * 26, *outcomes, sep="  ")
    for name in (*FAMILIES, "all"):
        print(f"  {name:26}", *(f"{tally[name, outcome]:{len(outcome)}}" for outcome in outcomes), sep="  ")
    return int(any(tally["all", outcome] for outcome in FAULTS))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
