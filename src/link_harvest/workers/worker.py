"""A worker process: runs the calls that arrive on stdin, in order, and ends when stdin does.

So it cannot outlive its coordinator, however that ends.
"""

import gc
import pickle

from link_harvest.workers.pipes import Parent


def serve() -> None:
    parent = Parent()
    # Parsing makes millions of short-lived objects and no cycles to speak of.
    gc.set_threshold(200_000)
    warm_up()  # the coordinator may be too busy to request it at once
    for call in parent.pickles():
        try:
            function, arguments = pickle.loads(call)
            outcome = True, function(*arguments)
        except Exception as error:
            outcome = False, error
        parent.send(outcome)


def warm_up() -> None:
    """Loads the extractor, so that a worker is ready when it says so."""
    import link_harvest.page.html.reader
    import link_harvest.page.reader  # noqa: F401
