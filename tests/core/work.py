"""Work for helper processes, which must be able to import it."""

import os
import time


def worker_id(item):
    time.sleep(0.01)
    if item is None:
        raise ZeroDivisionError
    return os.getpid()
