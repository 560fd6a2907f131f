"""A worker process: runs the jobs that arrive on stdin, in order, and ends when stdin does.

So it cannot outlive its coordinator, however that ends, and it never imports the user's script.
"""

import gc
import os
import pickle
import struct
import sys

LENGTH = struct.Struct("<Q")


def serve() -> None:
    # Not sys.stdout.buffer, which PYTHONUNBUFFERED turns into a file that may write only a part.
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    sys.stdout = sys.stderr  # a stray print must not land among the results
    # Parsing makes millions of short-lived objects and no cycles to speak of.
    gc.set_threshold(200_000)
    while len(header := jobs.read(LENGTH.size)) == LENGTH.size:
        try:
            function, arguments = pickle.loads(jobs.read(LENGTH.unpack(header)[0]))
            outcome = True, function(*arguments)
        except Exception as error:
            outcome = False, error
        message = pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL)
        results.write(LENGTH.pack(len(message)) + message)
        results.flush()


def warm_up() -> None:
    """Loads the extractor, so that a worker is ready when it says so."""
    import link_harvest.page.reader  # noqa: F401
