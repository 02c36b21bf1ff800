import gc
import time
from concurrent.futures import ThreadPoolExecutor

from graphgrade.assignment.source import parse


def test_threads_may_parse_at_once():
    """Python 3.11.7 raises SystemError if a collection lets another thread in during a parse."""

    def let_another_thread_in(*_):
        time.sleep(0.0001)

    def parse_at_depth(depth):
        return parse_at_depth(depth - 1) if depth else len(parse("x = [1, (2, 3)]\n" * 300).body)

    gc.callbacks.append(let_another_thread_in)
    try:
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(parse_at_depth, range(40))) == [300] * 40
    finally:
        gc.callbacks.remove(let_another_thread_in)
