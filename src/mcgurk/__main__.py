"""The program: the command line, in a process that is set up for one short piece of work."""

import gc
import os

from mcgurk.cli import main

# Python looks for garbage after every 700 new objects, and importing our libraries makes some 250,000 that stay.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def run() -> None:
    # The fits use one thread each, and idle ones would take time from the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        main()
    finally:
        gc.freeze()  # or Python would go through them all once more as it leaves


if __name__ == "__main__":
    run()
